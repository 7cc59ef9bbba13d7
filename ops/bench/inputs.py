"""Generated inputs. Each call makes one that no host has seen, so that nothing is reused, and every run makes the same.

Their detail is of one size in pixels however large they are, so that times per pixel can be compared.
"""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import av
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

from inkreel.ops.bench import artwork

Size = tuple[int, int]
Look = Literal["flat", "natural"]

RATE = 24
HD, FULL_HD = (1280, 720), (1920, 1080)
_TILE_PX = 1024
_PIXELS_A_SHAPE = 8000


class Inputs:
    def __init__(self, new_path: Callable[[str], Path]) -> None:
        self._new_path = new_path
        self._seeds = itertools.count()

    def picture(self, size: Size = (256, 256), look: Look = "flat") -> Path:
        """A PNG of flat shapes, or a JPEG with a photograph's shading and grain."""
        path = self._new_path(".png" if look == "flat" else ".jpg")
        _scene(self._random(), size, look).save(path, quality=90, compress_level=1)
        return path

    def noise(self, size: Size) -> Path:
        """A PNG of random colours, in which nearly every pixel becomes a shape."""
        path = self._new_path(".png")
        Image.fromarray(self._random().integers(0, 256, (size[1], size[0], 3), np.uint8)).save(path, compress_level=0)
        return path

    def clip(self, size: Size = HD, frames: int = RATE, look: Look = "flat") -> Path:
        """H.264. Shapes move over a still background if it is flat, and over a panning one if it is natural."""
        return self._encoded(_moving(self._random(), size, look), size, frames)

    def backdrop_clip(self, size: Size, frames: int, look: Look) -> Path:
        """H.264. One small shape moves over a still background."""
        return self._encoded(_crossed(_scene(self._random(), size, look)), size, frames)

    def emblems(self, columns: int, rows: int, width: int, damaged: bool = False) -> Path:
        """A PNG of marks with five shapes each, or a blurred JPEG of them."""
        image, path = (
            artwork.emblems(self._random(), columns, rows, width),
            self._new_path(".jpg" if damaged else ".png"),
        )
        (image.filter(ImageFilter.GaussianBlur(1)) if damaged else image).save(path, quality=75, compress_level=1)
        return path

    def pen_drawing(self, strokes: int, width: int) -> Path:
        artwork.pen_drawing(self._random(), strokes, width).save(path := self._new_path(".png"), compress_level=1)
        return path

    def scan(self, pages: int) -> Path:
        """A grey TIFF, with a pen drawing of 2 MP on each page."""
        first, *others = (artwork.pen_drawing(self._random(), 150, 1400).convert("L") for _ in range(pages))
        first.save(path := self._new_path(".tif"), save_all=True, append_images=others, dpi=(200, 200))
        return path

    def motion_graphic(self, columns: int, rows: int, width: int, frames: int, suffix: Literal[".gif", ".mp4"]) -> Path:
        images = itertools.islice(artwork.motion_graphic(self._random(), columns, rows, width), frames)
        first = next(images)
        if suffix == ".mp4":
            return self._encoded(itertools.chain([first], images), first.size, frames)
        first.save(path := self._new_path(suffix), save_all=True, append_images=list(images), duration=40, loop=0)
        return path

    def _encoded(self, images: Iterator[Image.Image], size: Size, frames: int) -> Path:
        path = self._new_path(".mp4")
        with av.open(path, "w") as container:
            # With CABAC, deblocking and B-frames, which cost a decoder what a camera's file would.
            options = {"preset": "superfast", "crf": "23"}
            stream = container.add_stream("libx264", RATE, options, width=size[0], height=size[1])
            for image in itertools.islice(images, frames):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")))
            container.mux(stream.encode())
        return path

    def canvas(self, boxes: int = 20) -> Path:
        """Labelled boxes `b0`, `b1`… on a grid, each joined to the one before."""
        random, columns = self._random(), round(boxes**0.5)
        cells = ['<mxCell id="0"/><mxCell id="1" parent="0"/>']
        for n in range(boxes):
            style = f"rounded=1;whiteSpace=wrap;html=1;fillColor=#{random.integers(1 << 24) | 0xC0C0C0:06x};"
            place = f'x="{160 * (n % columns)}" y="{100 * (n // columns)}" width="120" height="60"'
            cells.append(
                f'<mxCell id="b{n}" value="Step {n}" style="{style}" vertex="1" parent="1">'
                f'<mxGeometry {place} as="geometry"/></mxCell>'
            )
            if n % columns:
                cells.append(
                    f'<mxCell id="e{n}" style="edgeStyle=orthogonalEdgeStyle;" edge="1" parent="1" '
                    f'source="b{n - 1}" target="b{n}"><mxGeometry relative="1" as="geometry"/></mxCell>'
                )
        path = self._new_path(".drawio")
        model = "<mxGraphModel><root>" + "\n".join(cells) + "</root></mxGraphModel>"
        path.write_text(f'<mxfile><diagram id="p1" name="Page-1">{model}</diagram></mxfile>')
        return path

    def _random(self) -> Generator:
        return np.random.default_rng(next(self._seeds))


def _scene(random: Generator, size: Size, look: Look) -> Image.Image:
    """A large scene is one tile, mirrored over and over."""
    tile_size = min(size[0], _TILE_PX), min(size[1], _TILE_PX)
    tile = np.asarray(_shapes(random, tile_size))
    if look == "natural":
        tile = (0.6 * tile + 50 + _texture(random, tile_size)).clip(0, 255).astype(np.uint8)
    missing = (0, size[1] - tile_size[1]), (0, size[0] - tile_size[0]), (0, 0)
    return Image.fromarray(np.pad(tile, missing, "symmetric"))


def _shapes(random: Generator, size: Size) -> Image.Image:
    colors = [tuple(color) for color in random.integers(256, size=(12, 3)).tolist()]
    image = Image.new("RGB", (2 * size[0], 2 * size[1]), colors[0])
    draw = ImageDraw.Draw(image)
    for number in range(4 + size[0] * size[1] // _PIXELS_A_SHAPE):
        x, y, radius = (random.random(3) * (*image.size, 130) + (0, 0, 12)).tolist()
        if number % 2:
            draw.circle((x, y), radius, colors[number % 12], "#202020", 4 * (number % 3))
        else:
            draw.regular_polygon((x, y, radius), 3 + number % 5, 37 * number % 360, colors[number % 12])
    return image.reduce(2)


def _texture(random: Generator, size: Size) -> np.ndarray:
    """Noise at every scale, stronger at the larger ones, as in photographs."""
    total = np.zeros((size[1], size[0], 3), np.float32)
    for scale in (1, 4, 16, 64):
        shape = size[1] // scale + 2, size[0] // scale + 2
        noise = random.normal(128, 30, (*shape, 1)) + random.normal(0, 10, (*shape, 3))
        layer = Image.fromarray(noise.clip(0, 255).astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
        total += (np.asarray(layer, np.float32) - 128) * 0.07 * scale**0.55
    return total


def _crossed(scene: Image.Image) -> Iterator[Image.Image]:
    for frame in itertools.count():
        place = 100 + 11 * frame, 100 + 5 * frame, 40
        ImageDraw.Draw(image := scene.copy()).regular_polygon(place, 5, 3 * frame, "#f42", "#202020", 4)
        yield image


def _moving(random: Generator, size: Size, look: Look) -> Iterator[Image.Image]:
    """No frame comes twice."""
    reach = 120 if look == "natural" else 0
    scene = _scene(random, (size[0] + 2 * reach, size[1] + 2 * reach), look)
    speeds, colors = random.uniform(0.01, 0.05, (6, 2)), random.integers(256, size=(6, 3)).tolist()
    for frame in itertools.count():
        left, top = (round(reach * (1 + np.sin(frame * speed))) for speed in speeds[0])
        image = scene.crop((left, top, left + size[0], top + size[1]))
        draw = ImageDraw.Draw(image)
        for number, (speed, color) in enumerate(zip(speeds, colors, strict=True)):
            x, y = (size * (0.5 + 0.4 * np.sin(frame * speed + number))).tolist()
            draw.circle((x, y), size[1] / 12, tuple(color))
        yield image
