"""GIF and MP4 through PyAV. One thread paints while another encodes."""

import mmap
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter
from PyQt6.QtGui import QImage

from ravine.app.drawing.geometry import pixels_of
from ravine.app.export.animation import SAMPLED, Animation
from ravine.app.export.palette import Palette
from ravine.core.base.progress import Report

AHEAD = 3  # frames that wait for the encoder, at most
GIF_CLOCK, MP4_CLOCK = 100, 90_000  # ticks a second
SHORTEST_FRAME = 2  # ticks; browsers slow down a GIF frame that is shorter
BT709, SRGB = 1, 13  # FFmpeg's codes. The pixels have BT.709's primaries and sRGB's curve.
# A figure has no cuts or fades. With a constant quantizer, x264 need not analyse each frame first.
X264 = {"preset": "superfast", "qp": "18", "x264-params": "scenecut=0:weightp=0"}
GIF_LOOP_BLOCK_END = 13 + 3 * 256 + 19  # after the header and the palette


def write_gif(animation: Animation, file: Path, report: Report) -> None:
    palette = Palette([animation.image(moment) for moment in SAMPLED])
    with av.open(str(file), "w", format="gif") as container:
        stream: Any = container.add_stream("gif")
        codec = stream.codec_context
        codec.width, codec.height = animation.options.pixels
        codec.pix_fmt = "pal8"
        _encode(animation, stream, GIF_CLOCK, palette.frame, report)
    _add_gif_comment(file, animation.stamp())


def write_mp4(animation: Animation, file: Path, report: Report) -> None:
    reformatter = VideoReformatter()

    def convert(image: QImage) -> av.VideoFrame:
        pixels = pixels_of(image)[..., None].view(np.uint8)
        frame = av.VideoFrame.from_numpy_buffer(pixels, "bgra")
        return reformatter.reformat(frame, format="yuv420p", dst_colorspace=Colorspace.ITU709)

    with av.open(str(file), "w", format="mp4", options={"movflags": "faststart"}) as container:
        container.metadata["comment"] = animation.stamp().decode()
        rate = Fraction(animation.options.fps).limit_denominator(1001)
        stream: Any = container.add_stream("libx264", rate, dict(X264))
        codec = stream.codec_context
        codec.width, codec.height = (side + side % 2 for side in animation.options.pixels)  # even
        codec.pix_fmt = "yuv420p"
        codec.max_b_frames = 0
        codec.colorspace = codec.color_primaries = codec.color_range = BT709
        codec.color_trc = SRGB
        _encode(animation, stream, MP4_CLOCK, convert, report)


def _encode(
    animation: Animation,
    stream: Any,
    ticks: int,
    convert: Callable[[QImage], av.VideoFrame],
    report: Report,
) -> None:
    """`ticks` is the clock's rate. Times are rounded one by one, so no error adds up."""
    options, codec = animation.options, stream.codec_context
    fps, length = max(options.fps, 2 / options.seconds), round(options.seconds * ticks)
    moments = options.moments()[: length // SHORTEST_FRAME]  # only held frames can be too many
    times = [
        min(round(index * ticks / fps), length - SHORTEST_FRAME * (len(moments) - index))
        for index in range(len(moments))
    ]
    durations = {start: end - start for start, end in pairwise([*times, length])}
    stream.time_base = codec.time_base = Fraction(1, ticks)
    frame: av.VideoFrame | None = None

    def mux(packets: list[Any]) -> None:
        for packet in packets:
            packet.duration = durations[packet.pts]
            stream.container.mux(packet)

    def send(image: QImage | None, time: int) -> None:
        nonlocal frame
        frame = frame if image is None else convert(image)
        assert frame is not None
        frame.pts, frame.time_base = time, Fraction(1, ticks)
        mux(stream.encode(frame))

    waiting: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as encoder:
        for index, moment in enumerate(moments):
            report(index / len(moments))
            held = index > 0 and moment == moments[index - 1]
            image = None if held else animation.image(moment, (codec.width, codec.height))
            waiting.append(encoder.submit(send, image, times[index]))
            while len(waiting) > (AHEAD if index + 1 < len(moments) else 0):
                waiting.popleft().result()
    mux(stream.encode())


def _add_gif_comment(file: Path, text: bytes) -> None:
    """PyAV writes no comment. This one goes right after the loop block, which must be first."""
    blocks = (text[start : start + 255].ljust(255) for start in range(0, len(text), 255))
    comment = b"\x21\xfe" + b"".join(b"\xff" + block for block in blocks) + b"\x00"
    size, place = file.stat().st_size, GIF_LOOP_BLOCK_END
    with file.open("ab+") as stream:
        stream.write(comment)  # makes the room
        stream.flush()
        with mmap.mmap(stream.fileno(), 0) as content:
            content.move(place + len(comment), place, size - place)
            content[place : place + len(comment)] = comment
