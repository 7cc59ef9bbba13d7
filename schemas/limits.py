"""Every bound on size, count and time. The docs give those that users can meet, each with its subject."""

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

# Messages and queues
MAX_MESSAGE_BYTES = 8 * MIB
MAX_ENVELOPES = 4096  # in one message
MAX_ARGUMENT_BYTES = 1 * MIB
MAX_INLINE_RESULT_BYTES = 16 * KIB  # a larger result goes to the store, and the log names it
MAX_QUEUED_MESSAGES = 1000  # at each end of each connection
MAX_SHORTCUTS = 64  # clients with a socket of their own to the scheduler; any more go through the broker
MAX_SHORTCUT_BYTES = 64 * KIB  # in one message
SHORTCUT_AFTER_MESSAGES = 16  # of submissions, from one client
MAX_UNFINISHED_TASKS = 50_000
MAX_UNFINISHED_BYTES = 256 * MIB  # of those tasks' arguments
MAX_UNACKNOWLEDGED = 1024  # submissions of one client; one more waits
MAX_STEPS = 8
MAX_REMEMBERED = 4096  # ended units, dead workers and answered requests, kept to recognise repeats
MAX_LOG_BYTES = 256 * GIB
LOG_MAP_STEP_BYTES = 256 * MIB  # under `ulimit -v`, the room to grow that is mapped; more than any one commit takes
RESERVE_BYTES = 4 * MIB  # given up when the disk fills, so that the log can still say what happened
SYNC_CHUNK_BYTES = 8 * MIB  # one large sync would stall the log's commits

# The recording of the scheduler's inputs
SEGMENT_BYTES = 8 * MIB
MAX_RECORDING_BYTES = 64 * MIB
MAX_SEGMENTS = 32

# Credit and budget
SLOT_CREDIT = 64  # one heavy unit takes all of a slot's credit, and a quick one takes 1
WORKER_CREDIT_BYTES = 256 * MIB
QUICK_UNIT_S = 0.002
GATHER_AFTER_SUBMISSIONS = 8  # in a quick run from one client. Its quick units are then sent in batches.
GATHER_PAUSE_S = 0.003  # a longer pause ends that run
GATHER_S = 0.025  # the longest that a unit waits for its batch
MAX_WAITING_S = 0.1  # a worker hands back a unit that has waited this long behind another
LANE_BYTES = 256 * MIB  # pixels in flight, for single pictures and again for clips
FIRST_GRANT_BYTES = 16 * MIB  # what a unit may use before it has asked for more
MAX_WORKER_THREADS = 32  # of a decoder or an exporter; the budget is the tighter bound on small machines
MAX_CRASHES = 3
MAX_PARTS_AHEAD = 4096  # of the oldest part whose outcome its unit has not taken
TURN_S = 0.2  # a tracer begins no further frame of a stretch after this, so that a picture never waits for long
HOME_S = 1.0  # a hand's next stretch waits this long for the tracer that has its run
RETURN_S = 0.05  # and that tracer waits this long for it, unless more urgent work comes
PARKED_RUNS = 3  # for each thread of a tracer
PARKED_S = 10.0
# glibc would hand each frame's arrays back to the kernel, and fault their pages in again for the next frame.
MALLOC_BYTES = {"MMAP_THRESHOLD": 32 * MIB, "TRIM_THRESHOLD": 128 * MIB, "TOP_PAD": 64 * MIB}

# Time
HEARTBEAT_S = 0.5
RESEND_S = 1.0
CANCEL_DEADLINE_S = 2.0
SILENCE_S = 20.0  # a process that says nothing for this long is wedged
ABANDONED_LOCK_S = 1.0  # one of LMDB's semaphores that stays taken for this long belonged to a killed process
STALL_S = 600.0  # between the cancel checks of a built-in unit
MAX_CLOCK_STEP_S = 2.0  # a longer gap between two readings is a suspend or a clock change
PROGRESS_S = 0.1
CHECKPOINT_S = 1.0
IDLE_EXIT_S = 600.0
HOST_START_S = 60.0
MAX_FALSE_STARTS = 5  # in a row, of one actor; then the host stops
FALSE_START_S = 30.0


# A Dask cluster
CLUSTER_POLL_S = 0.25
CLUSTER_PATIENCE_S = 5.0  # for a connection to its scheduler
CLUSTER_RECHECK_S = 10.0  # of a refused worker
CLUSTER_TURN_S = 1.0  # longer than a local turn, because each costs a journey through Dask's scheduler
MAX_CLUSTER_SLOTS = 512  # parts on it at once; each has a waiting thread on the host
CLUSTER_WINDOW = 128  # parts of one clip in flight, if their bytes fit
MAX_LISTED_REFUSALS = 32


# Media
MAX_PIXELS = 200_000_000
MAX_TIFF_PICTURES = 10_000  # pages and their thumbnails
MAX_FRAMES = 1_000_000
FRESH_INPUT_S = 5  # an input that was saved more recently may still be changing, with nothing to show for it
MAX_PLAYS = 65_535  # as many as every output format can state
WINDOW_FRAMES = 240  # a window ends at the first keyframe after so many samples
WINDOW_BYTES = 32 * MIB  # or after about so much of the file
MAX_EXCERPT_BYTES = 192 * MIB  # past this between two keyframes, the decoder sends the frames one by one
MAX_PATCHES = 8  # over one frame's backdrop


# Tracing
MAX_COLORS = 256
CUT_COLORS = 12  # unless the user gives a number
MAX_PIXEL_ART_RUNS = 2_500_000  # changes of colour along the rows
MAX_PALETTE_BYTES = 256 * KIB


# Motion
MOTION_WINDOW_FRAMES = 300
MOTION_SHAPES = 400  # in a frame; more is texture or a page of text, which the flipbook's patches serve better
MOTION_WINDOW_BYTES = 512 * MIB  # of decoded frames, which one tracer holds
MAX_LOOP_REPEATS = 1000  # in one composition
MAX_OUTPUT_RATE = 240
MAX_STICKER_BYTES = 64_000


# Reports
MAX_MOMENTS = 64  # of one clip
MAX_PANEL_PX = 2048
MAX_REPORT_ENTRIES = 100  # the worst of a larger batch


# Outputs
MAX_RENDER_SIDE_PX = 8192
MAX_PNG_SIDE_PX = 16_384
MAX_FEATURE_PX = 10_000
MAX_GROUP_DEPTH = 16
MAX_PATH_DATA_BYTES = 8_000_000  # in one SVG element; libxml2 refuses an attribute of over 10,000,000
MAX_BUNDLE_DRAWINGS = 250_000
MAX_BUNDLE_LIST_BYTES = 48 * MIB  # the zip's own list of its files
MAX_BUNDLE_MEMBER_BYTES = 512 * MIB
MAX_BUNDLE_RATIO = 100  # unpacked size over packed size
SMOOTH_ANIMATION_BYTES = 20_000_000  # past any of these, the user is warned
SMOOTH_BYTES_A_SECOND = 2_000_000
SMOOTH_LAYERS = 5000
SMOOTH_SVG_TRACKS = 400  # that run at once. Chromium spends about 25 µs on each, at every tick of the screen.
ANIMATION_WINDOW_BYTES = 96 * MIB  # of shapes held while an animated SVG or a Lottie is written


# Canvases
MAX_CANVAS_BYTES = 256 * MIB  # as a file, and again with its pages inflated
MAX_SELECTED_CELLS = 100_000  # that one operation names
MAX_OWN_COMMITS = 1_000  # that an edit names as made since its revision
MAX_OPERATIONS = 10_000  # in one commit
MAX_LABEL_CHARS = 100_000
MAX_COORDINATE = 1e9
MAX_ANIMATION_BYTES = 4 * MIB  # a clip past this shows its poster
MAX_PICTURE_BYTES = 64 * MIB  # one picture embedded in a cell
MAX_CLIP_FRAMES = 10_000  # set or appended by one operation
MAX_UNPACKED_BYTES = 64 * GIB
MAX_PACKED_FILES = 100_000
MAX_REVISION_CACHE_BYTES = 512 * MIB
MAX_RESULTS_PER_WRITE = 200
DELIVERY_RETRY_S = 0.5  # while a draft or a half-written canvas is in the way
DELIVERY_PATIENCE_S = 86_400.0  # for how long such a wait keeps an idle host running
LOOK_S = 2.0  # between checks that placed results are still on their canvases
HALF_WRITTEN_PATIENCE_S = 15.0  # a canvas that stays cut short for longer is taken to be broken


# Cleaning
KEEP_S = 30 * 86_400.0  # finished tasks, and commits for undo
KEEP_BYTES = 20 * GIB  # past this the oldest finished tasks go early
KEEP_EVENTS = 1_000  # the newest stay whatever their age, for watchers that are a little behind
TRIM_EVENTS = 10_000  # the log is trimmed once this many have expired
MAX_TRIM_EVENTS = 100_000  # in one transaction
KEEP_REVISIONS_S = 86_400.0
GRACE_S = 3_600.0  # between finding a file unneeded and deleting it
FRESH_S = 300.0  # a file touched this recently may be about to be named by an event
CLEAN_EVERY_S = 3_600.0
CLEAN_AFTER_START_S = 120.0


# Canvas rendering
MAX_CANVAS_PNG_PIXELS = 100_000_000
MAX_CANVAS_PNG_SIDE_PX = 32_767
MAX_CANVAS_COORDINATE = 10_000_000.0  # larger numbers in a canvas are drawn as this
MAX_NATIVE_CELLS, MAX_NATIVE_NODES = 500, 20_000  # of a result that is placed as shapes
MAX_STENCIL_BYTES = 4 * MIB  # one custom shape, inflated


# Agents
AGENT_WAIT_S = 20.0  # well within the minute after which many MCP clients give up on a call
MAX_AGENT_WAIT_S = 600.0
MAX_AGENT_PICTURE_BYTES = 700_000  # as base64, and with the rest of the result, that stays under 1 MB


# Bridge
MAX_UPLOAD_BYTES = 256 * GIB
MAX_UPLOADS = 20_000  # kept for one session
UPLOAD_KEPT_S = 24 * 3600.0  # since its last use
MAX_REQUEST_BYTES = 32 * MIB  # of JSON
MAX_CONNECTIONS = 1000
MAX_SEARCHED_FILES = 200_000  # looked at for the list of canvases
MAX_IDLE_SESSIONS = 32  # whose clients stay open
SOCKET_CREDIT_TASKS = 16
SOCKET_CREDIT_BYTES = 1 * MIB
EVENT_PAGE = 256  # log entries behind one message
EVENT_SPACING_S = (0.01, 0.06)  # commits closer together share a message; the more subscribers, the wider
