"""What a figure is asked to look like, apart from its size."""

from dataclasses import dataclass, replace
from typing import Self

from ravine.app.drawing.theme import LIGHT, Theme
from ravine.core.scene import AxisLabels, Scene
from ravine.core.scene.notes import PlotNote


@dataclass(frozen=True)
class Look:
    theme: Theme = LIGHT
    printed: bool = False  # runs differ by dash and marker as well as by colour
    on_screen: bool = False  # the window has its own handles
    counts: bool = False  # there is a step counter: in a clip, or in a still of an earlier step
    bare: bool = False  # no legend and no caption
    notes: bool = True  # a panel beside another one does not repeat its notes
    title: str = ""
    swept: bool = False  # it is one frame of a clip in which a setting changes
    turns: bool = False  # the 3D camera may move from frame to frame
    draft: bool = False  # the pointer is moving, so speed matters more than detail
    font: str = ""  # the user's font family
    panels: tuple[str, ...] = ()  # those that an export asks for; none means the usual ones
    labels: tuple[AxisLabels, ...] = ()  # the user's own, for this view
    plot_notes: tuple[PlotNote, ...] = ()  # the scene's `notes` for this view

    def of_scene(self, scene: Scene) -> Self:
        """This look with a scene's font, axis labels and notes."""
        labels = tuple(own for own in scene.labels if own.view == scene.view)
        notes = tuple(note for note in scene.notes if note.view == scene.view)
        return replace(self, font=scene.font, labels=labels, plot_notes=notes)

    def axis_labels(self, x: str, y: str, panel: str = "") -> tuple[str, str]:
        """The user's labels in place of these. An axis that has no label does not get one."""
        own_x, own_y = self.own_labels(panel)
        return x and (own_x or x), y and (own_y or y)

    def own_labels(self, panel: str) -> tuple[str, str]:
        """The user's labels for x and y. One that they have not set is empty."""
        return next(((own.x, own.y) for own in self.labels if own.panel == panel), ("", ""))

    def shows(self, panel: str, *, usually: bool = True) -> bool:
        return panel in self.panels if self.panels else usually
