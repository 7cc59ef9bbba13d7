"""The one way from a front end's request to a task.

`planner` checks a request from `schemas.submissions` and builds its steps. `slots` names each output, and records
what the user gave leave to replace there. `claims` knows the names that unfinished tasks are going to write. All of
this runs in the submitter's process; `actors.outputs.swap` holds the host to it when the file is put in place.
"""
