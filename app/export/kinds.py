"""The kinds of file that the export dialog offers, and the options that apply to each."""

from typing import NamedTuple

from ravine.app.export.options import PAGE, STILLS, TABLES
from ravine.core.base.language import translatable


class Kind(NamedTuple):
    suffix: str
    help: str
    frames: bool = False  # each frame gets its own file

    def option_keys(self, view: str) -> set[str]:
        """The keys of the options that apply to this kind of file."""
        if self.suffix in TABLES:
            return {"results"} if self.suffix == ".csv" else set()
        if self.suffix == PAGE:
            return {"sweep"}
        look = {"preset", "size", "text", "theme", "style", "bare", "panels"}
        if self.suffix in STILLS and not self.frames:
            return look | {"step"}
        return look | {"seconds", "fps", "sweep"} | ({"turn"} if view == "3d" else set())


KINDS = {
    "GIF": Kind(".gif", translatable("A clip that loops in any slide or web page.")),
    "MP4": Kind(".mp4", translatable("A video, for long clips or large sizes.")),
    "PNG": Kind(".png", translatable("A still picture.")),
    "SVG": Kind(".svg", translatable("A vector picture, to edit or to put on the web.")),
    "PDF": Kind(".pdf", translatable("A vector picture, for papers.")),
    translatable("Frames"): Kind(
        ".png", translatable("A clip as numbered PNG files, for Beamer's animate package."), True
    ),
    "HTML": Kind(PAGE, translatable("A live web page, in one file.")),
    "CSV": Kind(".csv", translatable("The numbers behind the figure.")),
    "LaTeX": Kind(".tex", translatable("The table of results, for a paper.")),
}
