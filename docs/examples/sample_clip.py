"""Draws the MP4 from which docs/images/sample.svg is traced.

python docs/examples/sample_clip.py sample.mp4 && ops trace sample.mp4 -o docs/images/sample.svg
"""

import math
import sys

import av
from PIL import Image, ImageDraw, ImageFont

SIZE, FRAMES, RATE, BOUNCES = (560, 200), 30, 25, 3  # the frames of one bounce
ZOOM = 4  # drawn large and reduced, for smooth edges
PAPER, INK, TEAL, CORAL, GOLD = "#fbf5e9", "#1f2a44", "#2a9d8f", "#e76f51", "#f2b84b"
FLOOR = 168


def zoomed(*numbers: float) -> list[float]:
    return [ZOOM * number for number in numbers]


def draw_reel(draw: ImageDraw.ImageDraw, phase: float) -> None:
    draw.line(zoomed(96, FLOOR + 2, 530, FLOOR + 2), INK, 6 * ZOOM)
    draw.circle(zoomed(96, 101), 72 * ZOOM, TEAL, INK, 6 * ZOOM)
    draw.circle(zoomed(96, 101), 11 * ZOOM, GOLD, INK, 4 * ZOOM)
    for hole in range(5):
        angle = (hole - phase) * math.tau / 5
        draw.circle(zoomed(96 + 41 * math.cos(angle), 101 + 41 * math.sin(angle)), 17 * ZOOM, PAPER, INK, 4 * ZOOM)


def draw_drop(draw: ImageDraw.ImageDraw, phase: float) -> None:
    lift = 4 * phase * (1 - phase)
    squash = 1 + 0.35 * max(0.0, 1 - 4 * lift)
    x, y = 486, FLOOR - 24 / squash - 84 * lift
    turns = [step * math.tau / 96 for step in range(96)]
    outline = [(30 * math.sin(t) * math.sin(t / 2) * squash, (-34 * math.cos(t) - 10) / squash) for t in turns]
    draw.polygon([tuple(zoomed(x + across, y + down)) for across, down in outline], CORAL)
    for side in (-8, 8):
        draw.circle(zoomed(x + side * squash, y + 2), 3.5 * ZOOM, INK)


def frame(number: int) -> Image.Image:
    image = Image.new("RGB", (ZOOM * SIZE[0], ZOOM * SIZE[1]), PAPER)
    draw = ImageDraw.Draw(image)
    draw.text(zoomed(190, 140), "Inkreel", INK, ImageFont.load_default(76 * ZOOM), "ls", stroke_width=ZOOM)
    draw_reel(draw, number / FRAMES)
    draw_drop(draw, number / FRAMES)
    return image.reduce(ZOOM)


if __name__ == "__main__":
    with av.open(sys.argv[1], "w") as clip:
        stream = clip.add_stream("libx264", rate=RATE, width=SIZE[0], height=SIZE[1], options={"threads": "1"})
        for image in [frame(number) for number in range(FRAMES)] * BOUNCES:
            clip.mux(stream.encode(av.VideoFrame.from_image(image)))
        clip.mux(stream.encode())
