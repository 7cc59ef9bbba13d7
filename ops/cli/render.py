"""`ops canvas render`."""

from typing import Any

import click

from inkreel.ops.cli.common import Call, command, human_size

_REMARKS = {
    "unknown_shapes": "Unknown shapes, drawn as boxes",
    "missing_fonts": "Missing fonts",
    "skipped_images": "Cells whose picture is linked or damaged",
}


@command()
@click.argument("canvas")
@click.option("-o", "--output", required=True, metavar="OUT", help="A .png or .svg file.")
@click.option("--page", metavar="ID", help="A page's id or name.  [default: the first]")
@click.option("--layer", "layers", metavar="ID", multiple=True, help="Draw only this layer, by id or name. Repeatable.")
@click.option("--select", metavar="ID", multiple=True, help="Draw only this cell and its children. Repeatable.")
@click.option("--scale", type=float, metavar="N", help="Pixels per page unit.  [default: 1]")
@click.option("--max-size", type=int, metavar="PX", help="Lower the scale until the longer side fits.")
@click.option("--padding", type=float, metavar="N", help="Page units around the content.  [default: 0]")
@click.option("--background", metavar="COLOR", help="A CSS colour, or none.  [default: the page's]")
@click.option("--theme", type=click.Choice(["light", "dark"]))
@click.option("--detach", is_flag=True, help="Print the task's id and return.")
def render(call: Call, canvas: str, output: str, detach: bool, **options: Any) -> None:
    """Draw a page of a canvas as PNG or SVG."""
    future = call.client.render_canvas(canvas, output, **options)
    if detach:
        call.report({"id": future.id}, future.id)
        return
    drawn = future.result()
    for name, remark in _REMARKS.items():
        if drawn[name]:
            call.say(f"{remark}: {', '.join(drawn[name])}")
    del drawn["file"]
    summary = f"{output}: {drawn['width']}×{drawn['height']}, {human_size(drawn['size_bytes'])}"
    call.report({"id": future.id, "output": output, **drawn}, summary)
