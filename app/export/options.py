"""The choices that shape an export, and their limits."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from ravine.core.base.errors import BadInput, quoted, unknown
from ravine.core.base.language import tr
from ravine.core.settings.parameters import Choice, Flag, Number, Text
from ravine.core.settings.section import Section

CLIPS, STILLS = (".gif", ".mp4"), (".png", ".svg", ".pdf")
TABLES = (".csv", ".tex")
PAGE = ".html"
FORMATS = (*CLIPS, *STILLS, PAGE, *TABLES, ".toml")
SMALLEST, LARGEST = (64, 64), (7680, 4320)
SMALLEST_PAGE = (360, 270)  # in units: below this, no figure has room for its parts
MAX_GIF_FPS = 50  # browsers slow down any frame shorter than 20 ms
MAX_NUMBERED = 2000
SWEEP_VALUES = 21  # on the slider of a web page
# H.264 level 5.1, the highest that Windows plays. A block is 16 by 16 pixels.
MP4_SIDE, MP4_BLOCKS, MP4_BLOCKS_PER_SECOND = 4096, 36_864, 983_040


@dataclass(frozen=True)
class Preset:
    size: str
    area: float = 640 * 360  # in the figure's own units, in which text is 11 to 14 high
    inches: float = 10.0  # the width on paper


PRESETS = {
    "slide": Preset("1280x720"),
    "square": Preset("1080x1080", 680 * 680, 7.0),
    "column": Preset("1400x1120", 400 * 320, 3.5),
    "page": Preset("2800x1400", 800 * 400, 7.0),
    "handout": Preset("2000x1250", 680 * 425, 7.0),  # the figure on its A4 page
}


@dataclass(frozen=True, eq=False)
class Size(Text):
    def check(self, value: Any) -> Any:
        if value == "":
            return value
        text = "x".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*[x×X*]\s*([0-9]{1,9})\s*", text)
        sides = sorted(map(int, found.groups()), reverse=True) if found else [0, 0]
        if not found or sides[1] < SMALLEST[1] or sides[0] > LARGEST[0] or sides[1] > LARGEST[1]:
            raise BadInput(
                tr(
                    "must be WIDTHxHEIGHT, from 64x64 to 7680x4320, not {value}",
                    value=quoted(value),
                )
            )
        return f"{int(found[1])}x{int(found[2])}"


@dataclass(frozen=True)
class Options(Section):
    preset: Annotated[
        str,
        Choice(
            "Sets the size of the figure and of its text: a slide, a square post, a paper's "
            "column (3.5 in) or the width of its page (7 in). A handout is A4 pages with the "
            "figure, the lesson and its questions, but not the answers.",
            PRESETS,
            label="made for",
        ),
    ] = "slide"
    size: Annotated[str, Size("In pixels. Text and strokes scale with it.")] = ""
    text: Annotated[
        float, Number("Magnifies text and strokes.", 0.5, 2, slider=(0.5, 2), label="text size")
    ] = 1.0
    theme: Annotated[str, Choice("The figure's colours.", ("light", "dark"))] = "light"
    style: Annotated[
        str, Choice("In print, runs differ by dash and marker too.", ("screen", "print"))
    ] = "screen"
    seconds: Annotated[
        float,
        Number(
            "The clip's whole length, including a pause on its last frame.",
            0.1,
            600,
            slider=(1, 30),
        ),
    ] = 6.0
    fps: Annotated[float, Number("Frames a second.", 1, 120, slider=(5, 60))] = 30.0
    step: Annotated[
        int | None, Number("The moment that a still picture shows.", 0, whole=True, unset="last")
    ] = None
    turn: Annotated[bool, Flag("The 3D view turns slowly during a clip.", label="turn slowly")] = (
        False
    )
    bare: Annotated[
        bool,
        Flag(
            "Leaves out the legend and the caption, for a panel of a larger figure.",
            label="no legend or caption",
        ),
    ] = False
    panels: Annotated[
        str, Text("The parts of the view to show, with commas between them: paths,loss.", 300)
    ] = ""
    results: Annotated[
        bool,
        Flag(
            "A CSV file holds the short table of results, as a .tex file does.",
            label="only the results table",
        ),
    ] = False
    frames: Annotated[bool, Flag("Write a clip as numbered PNG files, for Beamer.")] = False
    sweep: Annotated[str, Text("Animate a setting in place of the steps: lr=0.1:1.", 300)] = ""
    moment: Annotated[
        float | None,
        Number(
            "Makes a still of the clip, from 0 at its start to 1 at its end.", 0, 1, unset="off"
        ),
    ] = None

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = (self.size or PRESETS[self.preset].size).split("x")
        return int(width), int(height)

    @property
    def scale(self) -> float:
        """Pixels to a unit of the figure. One aspect ratio has one layout, at any size."""
        width, height = self.pixels
        wanted = self.text * math.sqrt(width * height / PRESETS[self.preset].area)
        return min(wanted, width / SMALLEST_PAGE[0], height / SMALLEST_PAGE[1])

    @property
    def inches(self) -> tuple[float, float]:
        (width, height), across = self.pixels, PRESETS[self.preset].inches
        return across, across * height / width

    @property
    def frame_count(self) -> int:
        return max(round(self.seconds * self.fps), 2)

    @property
    def is_handout(self) -> bool:
        return self.preset == "handout"

    def moves(self, suffix: str) -> bool:
        return suffix in CLIPS or self.frames

    def moments(self) -> list[float]:
        """How far the animation has got in each frame. Numbered frames have no pause at the end."""
        held = 0 if self.frames else int(min(self.fps, self.frame_count / 5))
        last = max(self.frame_count - held - 1, 1)
        return [min(index / last, 1.0) for index in range(self.frame_count)]

    def check_for(self, file: Path) -> str:
        """The file's format, if these options suit it."""
        suffix = file.suffix.lower()
        if suffix not in FORMATS:
            raise unknown("file extension", suffix, FORMATS)  # not translated: it is a key
        if self.is_handout and suffix != ".pdf":
            raise BadInput(tr("a handout needs a .pdf name"), "preset")
        if self.results and suffix not in TABLES:
            raise BadInput(tr("The results table needs a .csv or .tex name."), "results")
        if suffix == ".gif" and self.fps > MAX_GIF_FPS:
            raise BadInput(
                tr("must be at most {most} for a GIF; MP4 can go faster", most=MAX_GIF_FPS), "fps"
            )
        if suffix == ".mp4":
            self._check_playable()
        if self.frames and suffix != ".png":
            raise BadInput(tr("numbered frames need a .png name"), "frames")
        if self.frames and self.frame_count > MAX_NUMBERED:
            raise BadInput(
                tr("seconds × fps must be at most {most:,} files", most=MAX_NUMBERED), "frames"
            )
        if not self.moves(suffix) and self.moment is None:
            if self.sweep and suffix != PAGE:
                raise BadInput(tr("needs a clip or a page: .gif, .mp4, .html, or frames"), "sweep")
            if self.turn:
                raise BadInput(tr("needs a clip: .gif, .mp4, or frames"), "turn")
        for key in ("step", "moment"):
            if getattr(self, key) is not None and (suffix not in STILLS or self.frames):
                raise BadInput(tr("needs a still picture: .png, .svg or .pdf"), key)
        return suffix

    def _check_playable(self) -> None:
        blocks = math.prod(math.ceil(side / 16) for side in self.pixels)
        if blocks > MP4_BLOCKS or max(self.pixels) > MP4_SIDE:
            problem = tr(
                "an MP4 can be at most 4096x2304, or Windows will not play it. Numbered frames "
                "have no such limit"
            )
            raise BadInput(problem, "size")
        if blocks * self.fps > MP4_BLOCKS_PER_SECOND:
            problem = tr(
                "an MP4 of this size can have at most {most} fps, or Windows will not play it. "
                "Numbered frames have no such limit",
                most=MP4_BLOCKS_PER_SECOND // blocks,
            )
            raise BadInput(problem, "fps")
