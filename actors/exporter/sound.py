"""A reel's sound on its own, for a player that draws the frames itself."""

from inkreel.actors.outputs.placing import place_file
from inkreel.actors.outputs.reel import OpenReel, reel_of
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import scratch_file
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import OutputSummary
from inkreel.schemas.settings import Settings


@built_in("sound")
def sound(work: Work, job: Settings) -> OutputSummary:
    """An MP3 in the store, which every browser can play."""
    with OpenReel(work, reel_of(work)).sound() as found, scratch_file(work.workspace.temporary) as (_, file):
        if found is None:
            raise InkreelError("no_sound", "It has no sound.")
        found.write(file, "mp3")
        return place_file(work, file, None)
