"""One frame's pixels as a PNG file."""

import io

import numpy as np
from PIL import Image

from inkreel.actors.pool.buffers import Buffer
from inkreel.actors.pool.pictures import FrameToPack
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work

PNG_EFFORT = 3  # higher levels take twice as long to save a few percent


@built_in("pack-frame")
def pack_frame(work: Work, frame: FrameToPack) -> Buffer:
    pixels = np.frombuffer(work.buffers.read(frame.pixels), np.uint8).reshape(frame.height, frame.width, 4)
    image = Image.fromarray(pixels)
    if pixels[..., 3].min() == 255:
        image = image.convert("RGB")
    image.save(png := io.BytesIO(), "PNG", compress_level=PNG_EFFORT)
    return work.buffers.write(frame.pixels.owner, png.getbuffer())
