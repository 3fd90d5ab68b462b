"""The layout of every tab: controls on the left, a figure on the right, playback and Export."""

from functools import partial
from typing import ClassVar

from PyQt6.QtCore import QByteArray, QSizeF, Qt, pyqtSignal
from PyQt6.QtGui import QHideEvent, QResizeEvent
from PyQt6.QtWidgets import QLayout, QSplitter, QWidget

from ravine.app.controls.canvas import Canvas
from ravine.app.controls.layout import WrappingRow, column, frame, row
from ravine.app.controls.prose_label import TEXT_SIZE
from ravine.app.controls.transport import Transport
from ravine.app.controls.widgets import (
    Drawer,
    Message,
    Readout,
    Scroller,
    button,
    label,
    one_of,
    progress_bar,
    set_style_property,
    with_keys,
)
from ravine.app.pages.lesson_banner import LessonBanner
from ravine.app.pages.setting_finder import SettingFinder
from ravine.app.state.playback import Playback
from ravine.app.state.preferences import settings
from ravine.app.state.store import Store
from ravine.app.views import views_of
from ravine.core.base.language import tr, tr_as
from ravine.core.scene import Lesson

PANEL_WIDTH = 330
PRESENTED_PANEL_SCALE = 0.85  # times the figure's magnification
PRESENTED_BUTTONS = (
    "#stage QPushButton, #lesson QPushButton, #lesson QLabel {{ font-size: {size}px }}"
)


class PageLayout(QWidget):
    tab: ClassVar[str]
    export_requested = pyqtSignal()
    turn_requested = pyqtSignal(int)
    lesson_reset = pyqtSignal()

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.views = views_of(self.tab)
        self.presenting = False
        self._text_size = TEXT_SIZE
        self._banner: LessonBanner | None = None
        self.playback = Playback(self)
        self.canvas = Canvas(self.playback)
        self.canvas.smallest_page = QSizeF(360, 220)
        self._lay_out()
        store.opened.connect(self._tidy_panel)

    @property
    def lesson(self) -> LessonBanner:
        """The banner is above the controls, so it takes none of the figure's room."""
        if self._banner is None:
            self._banner = banner = LessonBanner(self.store)
            banner.hide()
            banner.setStyleSheet(self._stage.styleSheet())
            banner.turned.connect(self.turn_requested)
            banner.reset.connect(self.lesson_reset)
            banner.closed.connect(partial(self._open_lesson, False))
            banner.moved.connect(self._tidy_panel)
            banner.trying.connect(SettingFinder(self.panel).point_at)
            self._side.insertWidget(0, banner)
            self._fit_lesson()
        return self._banner

    def show_lesson(self, lesson: Lesson) -> None:
        if self._banner or not lesson.is_empty:
            self.lesson.display(lesson)
            self.lesson.setVisible(not lesson.is_empty)
        self.lesson_button.hide()

    def add(self, *items: QWidget | QLayout | str) -> None:
        """Append to the panel. A string is a heading."""
        for item in items:
            if isinstance(item, str):
                item = column(label(item.upper(), "heading"), margins=(0, 6, 0, 0))
            if isinstance(item, QLayout):
                self._controls.addLayout(item)
            else:
                self._controls.addWidget(item)

    def present(self, presenting: bool, magnification: float) -> None:
        self.presenting = presenting
        self.panel.setVisible(not presenting)
        self.export_button.setVisible(not presenting)
        self.panel_button.setVisible(presenting)
        scale = max(PRESENTED_PANEL_SCALE * magnification, 1)
        self.panel.setFixedWidth(round(PANEL_WIDTH * scale))
        self.transport.magnify(scale)
        for readout in self.findChildren(Readout):
            readout.magnify(scale)
        sheet = PRESENTED_BUTTONS.format(size=round(TEXT_SIZE * scale)) if scale > 1 else ""
        if sheet != self._stage.styleSheet():
            # Not on the whole page, because restyling the panel's cards is slow.
            for part in filter(None, (self._stage, self._banner)):
                part.setStyleSheet(sheet)
        self._text_size = round(TEXT_SIZE * magnification)
        self._fit_lesson()
        for canvas in self.findChildren(Canvas):
            if not self.panel.isAncestorOf(canvas):
                canvas.magnify(magnification)

    def remember_layout(self) -> None:
        settings().setValue(f"{self.tab}-split", self.figures.saveState())

    def restore_layout(self) -> None:
        self.figures.restoreState(settings().value(f"{self.tab}-split", QByteArray(), QByteArray))

    def hideEvent(self, a0: QHideEvent | None) -> None:
        if self.playback.playing:
            self.playback.to_end()

    def resizeEvent(self, a0: QResizeEvent | None) -> None:
        self._fit_lesson()

    def set_status(self, text: str) -> None:
        """Say why the figure does not show the current settings. A lesson then asks for Run."""
        if text != self.status.text():
            self.status.say(text)
            self._fit_lesson()

    def _fit_lesson(self) -> None:
        if banner := self._banner:
            banner.fit(self.height(), is_shared=not self.panel.isHidden())
            banner.question.set_needs_run(bool(self.status.text()))
            banner.setFixedWidth(self.panel.maximumWidth())
            banner.set_text_size(self._text_size)

    def _open_lesson(self, is_open: bool) -> None:
        self.lesson.setVisible(is_open)
        self.lesson_button.setVisible(not is_open)

    def _lay_out(self) -> None:
        self._controls = column()
        self.panel = Scroller(
            "panel", PANEL_WIDTH, frame("", column(self._controls, None, margins=12))
        )
        captions = {name: (tr(view.title), tr(view.help)) for name, view in self.views.items()}
        self.view_buttons = one_of(captions, self.store.show_view)
        self.status = Message("warning")  # within the bar, it would push Run away from the pointer
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.progress = progress_bar()
        self.progress.setMinimumWidth(40)
        self.progress.setMaximumWidth(110)
        self.run_button = button(
            tr_as("button", "Run"), with_keys(tr("Start or stop"), "Ctrl+R"), role="primary"
        )
        self.run_button.setMinimumWidth(72)
        self.tools = row(spacing=2)  # at the right of the bar above the figure
        switch = row(*(self.view_buttons.values() if len(self.views) > 1 else ()), spacing=2)
        self.bar = row(switch, None, spacing=8)  # at its left
        right = row(None, self.progress, self.tools, self.run_button, spacing=8)
        self.lesson_button = button(
            tr("Lesson"), tr("Show the lesson's text again."), partial(self._open_lesson, True)
        )
        self.lesson_button.hide()
        self.problem = Message()
        self.figures = QSplitter(Qt.Orientation.Vertical)  # more can go below the canvas
        self.figures.setChildrenCollapsible(False)
        self.figures.setHandleWidth(1)
        self.figures.addWidget(self.canvas)
        self.figures.setStretchFactor(0, 1)
        self.middle = row(self.figures, spacing=0)  # more can go beside it
        self.transport = Transport(self.playback)
        self.export_button = button(
            tr("Export…"),
            with_keys(tr("Save a clip, a picture or the numbers"), "Ctrl+E"),
            self.export_requested.emit,
        )
        set_style_property(self.export_button, "role", "primary")
        self.panel_button = button(
            tr("Controls"), tr("Show or hide the panel."), self._toggle_panel
        )
        self.panel_button.hide()
        foot = row(
            self.transport,
            self.lesson_button,
            self.panel_button,
            self.export_button,
            spacing=12,
            margins=(10, 6, 12, 6),
        )
        foot.setStretch(0, 1)
        head = column(
            WrappingRow(self.bar, right), self.status, self.problem, margins=(10, 6, 12, 0)
        )
        stage = column(head, self.middle, frame("transport", foot), spacing=0)
        stage.setStretch(1, 1)
        self._side = column(self.panel, spacing=0)
        self._side.setStretch(0, 1)
        self._stage = frame("stage", stage)
        self.setLayout(row(self._side, self._stage, spacing=0))

    def _tidy_panel(self) -> None:
        """A scene or a question starts with everything folded, at the top of the panel."""
        for drawer in self.panel.findChildren(Drawer):
            drawer.fold()
        self.panel.ensureVisible(0, 0)

    def _toggle_panel(self) -> None:
        self.panel.setVisible(self.panel.isHidden())
        self._fit_lesson()
