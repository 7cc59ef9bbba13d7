"""Draws the picture and the clip that `make demo` traces."""

import math
import sys
from pathlib import Path

import av
from PIL import Image, ImageDraw

SIZE, OVERSAMPLING, FRAMES = (480, 270), 4, 48


def scene(turn: float) -> Image.Image:
    """A film reel rolling along a ribbon of ink."""
    image = Image.new("RGB", (SIZE[0] * OVERSAMPLING, SIZE[1] * OVERSAMPLING), "#fdf6e3")
    draw = ImageDraw.Draw(image)

    def disc(x: float, y: float, radius: float, color: str) -> None:
        draw.circle((x * OVERSAMPLING, y * OVERSAMPLING), radius * OVERSAMPLING, color)

    disc(400, 62, 30, "#f4a93c")
    draw.polygon([(x * OVERSAMPLING, y * OVERSAMPLING) for x, y in ((20, 214), (104, 84), (190, 214))], "#7fb7a4")
    draw.rectangle((0, 214 * OVERSAMPLING, *image.size), "#1d3557")
    offset = 110 * math.sin(2 * math.pi * turn)
    disc(250 + offset, 152, 62, "#d6453d")
    disc(250 + offset, 152, 7, "#1d3557")
    for hole in range(5):
        angle = offset / 62 + hole * 2 * math.pi / 5
        disc(250 + offset + 36 * math.cos(angle), 152 + 36 * math.sin(angle), 15, "#fdf6e3")
    return image.reduce(OVERSAMPLING)


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    scene(0).save(folder / "picture.png")
    with av.open(folder / "clip.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=24, width=SIZE[0], height=SIZE[1], options={"crf": "14"})
        for index in range(FRAMES):
            container.mux(stream.encode(av.VideoFrame.from_image(scene(index / FRAMES))))
        container.mux(stream.encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
