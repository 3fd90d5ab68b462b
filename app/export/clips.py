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

from ravine.app.export.film import Film
from ravine.app.export.palette import Palette
from ravine.app.figures.geometry import pixels_of
from ravine.core.progress import Report
from ravine.core.scene_file import stamp

AHEAD = 3  # frames that wait for the encoder, at most


def write_gif(film: Film, file: Path, report: Report) -> None:
    palette = Palette([film.image(share) for share in (1.0, 0.5, 0.15, 0.0)])
    with av.open(str(file), "w", format="gif") as container:
        stream: Any = container.add_stream("gif")
        stream.width, stream.height = film.options.pixels
        stream.pix_fmt = "pal8"
        _encode(film, stream, 100, palette.frame, report)
    _add_gif_comment(file, stamp(film.scene))


def write_mp4(film: Film, file: Path, report: Report) -> None:
    reformatter = VideoReformatter()

    def convert(image: QImage) -> av.VideoFrame:
        pixels = pixels_of(image)[..., None].view(np.uint8)
        frame = av.VideoFrame.from_numpy_buffer(pixels, "bgra")
        return reformatter.reformat(frame, format="yuv420p", dst_colorspace=Colorspace.ITU709)

    with av.open(str(file), "w", format="mp4", options={"movflags": "faststart"}) as container:
        container.metadata["comment"] = stamp(film.scene).decode()
        rate = Fraction(film.options.fps).limit_denominator(1001)
        stream: Any = container.add_stream("libx264", rate, {"preset": "superfast", "crf": "19"})
        stream.width, stream.height = (side + side % 2 for side in film.options.pixels)  # even
        stream.pix_fmt = "yuv420p"
        codec = stream.codec_context
        codec.max_b_frames = 0
        codec.colorspace = codec.color_primaries = codec.color_trc = codec.color_range = 1  # BT.709
        _encode(film, stream, 90_000, convert, report)


def _encode(
    film: Film, stream: Any, ticks: int, convert: Callable[[QImage], av.VideoFrame], report: Report
) -> None:
    """`ticks` is the clock's rate. Times are rounded one by one, so no error adds up."""
    options, shares = film.options, film.options.shares()
    fps = max(options.fps, 2 / options.seconds)
    times = [round(index * ticks / fps) for index in range(len(shares))]
    times.append(max(round(options.seconds * ticks), times[-1] + 1))
    durations = {start: end - start for start, end in pairwise(times)}
    stream.time_base = stream.codec_context.time_base = Fraction(1, ticks)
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
        for index, share in enumerate(shares):
            report(index / len(shares))
            held = index > 0 and share == shares[index - 1]
            image = None if held else film.image(share, (stream.width, stream.height))
            waiting.append(encoder.submit(send, image, times[index]))
            while len(waiting) > (AHEAD if index + 1 < len(shares) else 0):
                waiting.popleft().result()
    mux(stream.encode())


def _add_gif_comment(file: Path, text: bytes) -> None:
    """PyAV writes no comment. This one goes between the palette and the first frame."""
    blocks = (text[start : start + 255].ljust(255) for start in range(0, len(text), 255))
    comment = b"\x21\xfe" + b"".join(b"\xff" + block for block in blocks) + b"\x00"
    size, place = file.stat().st_size, 13 + 3 * 256
    with file.open("ab+") as stream:
        stream.write(comment)  # makes the room
        stream.flush()
        with mmap.mmap(stream.fileno(), 0) as content:
            content.move(place + len(comment), place, size - place)
            content[place : place + len(comment)] = comment
