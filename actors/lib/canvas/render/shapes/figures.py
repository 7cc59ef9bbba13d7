"""Shapes that only stretch, written for the unit square: a filled outline, then lines over it."""

_BOX = "M0,0L1,0L1,1L0,1Z"
_DISC = "M0,.5A.5,.5 0 0 1 1,.5A.5,.5 0 0 1 0,.5Z"
_DIAMOND = "M.5,0L1,.5L.5,1L0,.5Z"
_PLUS = "M0,.5L1,.5M.5,0L.5,1"
_TIMES = "M.146,.146L.854,.854M.854,.146L.146,.854"
_HOURGLASS = "M0,0L1,0L0,1L1,1Z"
_PAGE = "M0,0L1,0L1,.9Q.75,.72 .5,.9T0,.9Z"

GENERAL = {
    "cloud": (
        "M.25,.25C.05,.25 0,.5 .16,.55C0,.66 .18,.9 .31,.8C.4,1 .7,1 .8,.8C1,.8 1,.6 .875,.5"
        "C1,.3 .8,.1 .625,.2C.5,.05 .3,.05 .25,.25Z",
        "",
    ),
    "actor": ("M0,1C0,.6 0,.4 .5,.4C.1667,.4 .1667,0 .5,0C.8333,0 .8333,.4 .5,.4C1,.4 1,.6 1,1Z", ""),
    "or": ("M0,0Q1,0 1,.5Q1,1 0,1Z", ""),
    "xor": ("M0,0Q1,0 1,.5Q1,1 0,1Q.5,.5 0,0Z", ""),
    "line": ("", "M0,.5L1,.5"),
    "crossbar": ("", "M0,0L0,1M1,0L1,1M0,.5L1,.5"),
    "message": (_BOX, "M0,0L.5,.5L1,0"),
    "orEllipse": (_DISC, _PLUS),
    "sumEllipse": (_DISC, _TIMES),
    "tapeData": (_DISC, "M.5,1L1,1"),
    "sortShape": (_DIAMOND, "M0,.5L1,.5"),
    "collate": (_HOURGLASS, ""),
    "switch": ("M0,0Q.5,.5 1,0Q.5,.5 1,1Q.5,.5 0,1Q.5,.5 0,0Z", ""),
    "isoRectangle": (_DIAMOND, ""),
    "isoCube2": ("M.5,0L1,.25L1,.75L.5,1L0,.75L0,.25Z", "M0,.25L.5,.5L1,.25M.5,.5L.5,1"),
    "parallelMarker": ("M0,0L.2,0L.2,1L0,1ZM.4,0L.6,0L.6,1L.4,1ZM.8,0L1,0L1,1L.8,1Z", ""),
    "requiredInterface": ("", "M0,0Q1,0 1,.5Q1,1 0,1"),
    "umlBoundary": ("M.167,.5A.416,.5 0 0 1 1,.5A.416,.5 0 0 1 .167,.5Z", "M0,.25L0,.75M0,.5L.167,.5"),
    "umlControl": ("M0,.5625A.5,.4375 0 0 1 1,.5625A.5,.4375 0 0 1 0,.5625Z", "M.625,0L.375,.1375L.625,.25"),
    "umlEntity": (_DISC, "M.125,1L.875,1"),
    "umlDestroy": ("", "M0,0L1,1M1,0L0,1"),
}

FLOWCHART = {
    "annotation_1": ("", "M1,0L0,0L0,1L1,1"),
    "annotation_2": ("", "M1,0L.5,0L.5,1L1,1M0,.5L.5,.5"),
    "card": ("M.2,0L1,0L1,1L0,1L0,.33Z", ""),
    "collate": (_HOURGLASS, ""),
    "data": ("M.22,0L1,0L.78,1L0,1Z", ""),
    "database": ("M0,.167A.5,.167 0 0 1 1,.167L1,.833A.5,.167 0 0 1 0,.833Z", "M0,.167A.5,.167 0 0 0 1,.167"),
    "decision": (_DIAMOND, ""),
    "delay": ("M0,0L.7,0A.3,.5 0 0 1 .7,1L0,1Z", ""),
    "direct_data": ("M.09,0L.91,0A.09,.5 0 0 1 .91,1L.09,1A.09,.5 0 0 1 .09,0Z", "M.91,0A.09,.5 0 0 0 .91,1"),
    "display": ("M0,.5Q.14,.08 .4,0L.8,0A.2,.5 0 0 1 .8,1L.4,1Q.14,.92 0,.5Z", ""),
    "document": (_PAGE, ""),
    "document2": (_PAGE, ""),
    "extract_or_measurement": ("M0,1L.5,0L1,1Z", ""),
    "internal_storage": (_BOX, "M0,.214L1,.214M.214,0L.214,1"),
    "loop_limit": ("M.2,0L.8,0L1,.33L1,1L0,1L0,.33Z", ""),
    "manual_input": ("M0,.42L1,0L1,1L0,1Z", ""),
    "manual_operation": ("M0,0L1,0L.78,1L.22,1Z", ""),
    "merge_or_storage": ("M0,0L1,0L.5,1Z", ""),
    "multi-document": (
        "M.11,0L1,0L1,.74L.945,.71L.945,.83L.89,.8L.89,.91Q.67,.76 .445,.91T0,.91L0,.167L.055,.167L.055,.083L.11,.083Z",
        "M.055,.167L.89,.167L.89,.8M.11,.083L.945,.083L.945,.71",
    ),
    "off-page_reference": ("M0,0L1,0L1,.5L.5,1L0,.5Z", ""),
    "on-page_reference": (_DISC, ""),
    "or": (_DISC, _PLUS),
    "or_2": (_DISC, _PLUS),
    "paper_tape": ("M0,.1Q.25,.28 .5,.1T1,.1L1,.9Q.75,.72 .5,.9T0,.9Z", ""),
    "parallel_mode": ("M.5,.375L.55,.5L.5,.625L.45,.5Z", "M0,0L1,0M0,1L1,1"),
    "predefined_process": (_BOX, "M.143,0L.143,1M.857,0L.857,1"),
    "preparation": ("M.25,0L.75,0L1,.5L.75,1L.25,1L0,.5Z", ""),
    "process": (_BOX, ""),
    "sequential_data": (_DISC, "M.5,1L1,1"),
    "sort": (_DIAMOND, "M0,.5L1,.5"),
    "start_1": (_DISC, ""),
    "start_2": (_DISC, ""),
    "stored_data": ("M.1,0L1,0A.1,.5 0 0 0 1,1L.1,1A.1,.5 0 0 1 .1,0Z", ""),
    "summing_function": (_DISC, _TIMES),
    "terminator": ("M.306,0L.694,0A.306,.5 0 0 1 .694,1L.306,1A.306,.5 0 0 1 .306,0Z", ""),
    "transfer": ("M0,.286L.6,.286L.6,0L1,.5L.6,1L.6,.714L0,.714Z", ""),
}
