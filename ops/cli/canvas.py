"""`ops canvas`: the commands that work on a .drawio file."""

import click

from inkreel.ops.cli.render import render

canvas = click.Group("canvas", [render], help="Read, edit and draw .drawio canvases.")
