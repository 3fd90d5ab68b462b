"""The tabs, which always show the page of the scene's view."""

import importlib
from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QApplication, QTabWidget, QWidget

from ravine.app.controls.layout import column, frame
from ravine.app.controls.widgets import button, set_style_property
from ravine.app.pages.page import Page
from ravine.app.state.preferences import lesson_to_continue
from ravine.app.state.store import Store
from ravine.app.window.tab_names import TAB_NAMES
from ravine.core.base.language import tr
from ravine.core.scene import TAB_OF, TABS


class Tabs(QTabWidget):
    export_requested = pyqtSignal()
    result_changed = pyqtSignal()
    figure_arrived = pyqtSignal()
    turn_requested = pyqtSignal(int)  # to the next lesson, or back

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.pages: dict[str, Page] = {}
        self._store = store
        self._shown_page: Page | None = None
        self._presenting, self._magnification = False, 1.0
        for tab in TABS:
            self.addTab(frame("", column()), tr(TAB_NAMES[tab]))
        if bar := self.tabBar():
            bar.setAccessibleName(tr("Tabs"))
        self.course_button = button(
            tr("Start the course"),
            tr("Short lessons: predict what happens, try it, and see why."),
            None,
            "quiet",
        )
        self.setCornerWidget(self.course_button)
        self.currentChanged.connect(self._show_tab)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._catch_focus)

    @property
    def page(self) -> Page:
        """The page of the scene's view. Each is built when it is first needed."""
        tab = TAB_OF[self._store.scene.view]
        if tab not in self.pages:
            page = importlib.import_module(f"ravine.app.pages.{tab}").PAGE(self._store)
            self.pages[tab] = page
            page.export_requested.connect(self.export_requested)
            page.turn_requested.connect(self.turn_requested)
            page.finished.connect(self.result_changed)
            page.figure_arrived.connect(self.figure_arrived)
            holder: Any = self.widget(list(TABS).index(tab))
            holder.layout().addWidget(page)
            if self._presenting:
                page.present(True, self._magnification)
            page.show()
        return self.pages[tab]

    @property
    def draft_is_due(self) -> bool:
        return self._shown_page is not None and self._shown_page.draft_is_due

    def follow(self) -> None:
        """Show the page of the scene's view."""
        page = self.page
        self.setCurrentIndex(list(TABS).index(page.tab))
        if page is not self._shown_page and self.focusWidget() is not self.tabBar():
            page.canvas.setFocus()  # so that Space plays, and presses no button
        self._shown_page = page
        self._offer_course()

    def present(self, presenting: bool, magnification: float) -> None:
        self._presenting, self._magnification = presenting, magnification
        if bar := self.tabBar():
            bar.setVisible(not presenting)
        set_style_property(self, "presenting", presenting)
        for page in self.pages.values():
            page.present(presenting, magnification)
        self._offer_course()

    def _offer_course(self) -> None:
        is_offered = self._store.scene.lesson.is_empty and not self._presenting
        if is_offered and not self.course_button.isVisible():
            text = tr("Continue the course") if lesson_to_continue() else tr("Start the course")
            self.course_button.setText(text)
            self.course_button.setAccessibleName(text)
        self.course_button.setVisible(is_offered)

    def _show_tab(self, index: int) -> None:
        tab = list(TABS)[index]
        if tab != TAB_OF[self._store.scene.view]:
            self._store.show_view(self.pages[tab].view.name if tab in self.pages else TABS[tab][0])

    def _catch_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        """Qt gives a hidden widget's focus to the next one, which may be a slider that uses End."""
        page, window = self._shown_page, self.window()
        was_hidden = old is not None and not old.isVisible() and old.window() is window
        if was_hidden and new and new.window() is window and page and page.isVisible():
            page.canvas.setFocus()
