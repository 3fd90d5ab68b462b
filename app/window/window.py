"""The main window. It creates its parts and connects them; none of them knows about it."""

import importlib
import sys
import textwrap
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PyQt6.QtCore import QEvent, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
)
from PyQt6.QtWidgets import QDialog, QMainWindow, QMenu, QMenuBar, QWidget

from ravine.app.controls.file_dialogs import ask_what_to_open
from ravine.app.controls.style import apply_theme, icon
from ravine.app.controls.tab_order import TabOrder
from ravine.app.controls.widgets import delay, disconnect_all
from ravine.app.pages.page import Page
from ravine.app.runtime.jobs import Job
from ravine.app.state.plugin_watcher import PluginWatcher
from ravine.app.state.preferences import settings
from ravine.app.state.store import Store
from ravine.app.views import views_of
from ravine.app.window.documents import OPENABLE, Documents, document_of
from ravine.app.window.explainer import Explainer
from ravine.app.window.exporter import Exporter
from ravine.app.window.floating_notice import FloatingNotice
from ravine.app.window.geometry import restore_geometry, save_geometry
from ravine.app.window.language import WindowLanguage
from ravine.app.window.menus import Menus
from ravine.app.window.paint_hold import PaintHold
from ravine.app.window.presenter import Presenter
from ravine.app.window.recovery import with_own_arrays
from ravine.app.window.tabs import Tabs
from ravine.core.base.language import sentences, tr
from ravine.core.base.progress import Report
from ravine.core.scene import TABS, Scene

if TYPE_CHECKING:
    from ravine.app.export.dialog import ExportDialog

LOAD_AHEAD_DELAY_MS = 300
LOADED_AHEAD = (  # what the Landscape tab imports on first use
    *(f"figures.landscape.{name}" for name in ("grid", "surface_3d", "basins", "stability")),
    *(f"pages.landscape.{name}" for name in ("map_controls", "inspector", "results_table")),
)


class Window(QMainWindow):
    closed = pyqtSignal()

    def __init__(self, scene: Scene, source: Path | None = None) -> None:
        """`source` is the lesson, scene file or figure that the scene came from."""
        super().__init__()
        self.language = WindowLanguage(self)
        self.set_theme()
        self.setWindowIcon(icon("ravine"))
        self.setAcceptDrops(True)
        scene = with_own_arrays(scene)
        self.store = Store(scene, document_of(scene, source))
        self.store.setParent(self)
        self.plugins = PluginWatcher(self)
        TabOrder(self)
        self._paint_hold = PaintHold(self)
        if hints := QGuiApplication.styleHints():
            hints.colorSchemeChanged.connect(self._follow_system_theme)
        self._lasting = self.children()
        restore_geometry(self)
        self._build(source)

    def _build(self, source: Path | None) -> None:
        """Create every part that holds text. They are replaced when the language changes."""
        self.notice = FloatingNotice(self)
        self.tabs = Tabs(self.store)
        self.setCentralWidget(self.tabs)
        self.documents = Documents(self, self.store, source)
        self.exporter = Exporter(self, self.store, self.tabs, self.notice)
        self.presenter = Presenter(self, self.store, self.tabs, self.documents, self.notice)
        self.menus = Menus(
            self, self.store, self.tabs, self.documents, self.exporter, self.presenter
        )
        self.explainer = Explainer(self)

        self.store.changed_late.connect(self._follow)
        self.store.opened.connect(self.notice.hide)
        self.documents.failed.connect(self.notice.show_error)
        self.documents.announced.connect(self.notice.show_message)
        self.menus.announced.connect(self.notice.show_message)
        self.documents.opened.connect(self.exporter.remake_figure)
        self.plugins.loaded.connect(self._rebind_plugins)
        self.plugins.failed.connect(self.notice.show_error)
        self.tabs.turn_requested.connect(self.presenter.turn)
        self.tabs.figure_arrived.connect(self._paint_hold.retry)
        self.tabs.course_button.clicked.connect(self.presenter.start_course)
        self.menus.plugin_requested.connect(self._ask_for_plugin)
        self.menus.theme_chosen.connect(self.set_theme)
        self.menus.language_chosen.connect(self.choose_language)
        self.menus.language_choice = self.language.choice
        self._follow()
        if self.language.problem:
            self.notice.show_error(self.language.problem)

    @property
    def page(self) -> Page:
        return self.tabs.page

    @property
    def export_dialog(self) -> "ExportDialog":
        return self.exporter.dialog

    def export(self) -> None:
        self.exporter.open_dialog()

    def begin(self) -> None:
        """Show the window, already playing."""
        self.show()
        self.page.on_opened()
        self.documents.offer_to_restore()
        self.exporter.remake_figure()

    def load_ahead(self) -> None:
        """Import the other views and tabs in the background, so that each opens at once."""

        def load(report: Report) -> None:
            for module in LOADED_AHEAD:
                report(0.0)
                importlib.import_module(f"ravine.app.{module}")
            for tab in TABS:
                report(0.0)
                importlib.import_module(f"ravine.app.pages.{tab}")
                views_of(tab)
            importlib.import_module("ravine.app.export.dialog")

        delay(self, partial(Job(self).start, load)).start(LOAD_AHEAD_DELAY_MS)

    def set_theme(self, choice: str = "") -> None:
        if choice:
            settings().setValue("theme", choice)
        apply_theme(self, settings().value("theme", "system"))

    def choose_language(self, choice: str | None) -> None:
        """Rebuild the window around its store, which holds the scene, undo and slow work."""
        if self.exporter.is_busy:
            self.notice.show_error(tr("Wait for the export to end, and then choose the language."))
            return
        step = self.exporter.paused_at()
        self._take_apart()
        self.language.choose(choice)
        self.set_theme()
        self._build(self.store.document.source)
        self.documents.recovery.update()
        if step is not None:
            self.page.pause_at(step)

    def _take_apart(self) -> None:
        for page in self.tabs.pages.values():
            page.remember_layout()
            page.leave_work()
        self.documents.recovery.release()
        for sender in (self.store, self.plugins):
            disconnect_all(sender)
        for action in self.actions():
            self.removeAction(action)
        for part in self.children():
            if part not in self._lasting and not isinstance(part, Job | QTimer):
                for job in part.findChildren(Job):
                    job.close()
                if isinstance(part, QWidget):
                    part.hide()
                part.deleteLater()
        self.setMenuBar(QMenuBar())

    def event(self, event: QEvent | None) -> bool:
        kind = event.type() if event else None
        if kind == QEvent.Type.UpdateRequest and self._paint_hold.holds(self.tabs.draft_is_due):
            return True
        # A request for a tooltip gets here if no widget under the pointer has one.
        if kind == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            self.explainer.explain(event.pos())
            return True
        if kind == QEvent.Type.WindowActivate:
            self.page.follow_files()
        return super().event(event)

    def keyPressEvent(self, a0: QKeyEvent | None) -> None:
        """Handle the keys that no control has used."""
        keys, playback = Qt.Key, self.page.playback
        actions: dict[int, Any] = {
            keys.Key_Space: playback.toggle,
            keys.Key_Left: playback.back,
            keys.Key_Right: playback.forward,
            keys.Key_Home: playback.to_start,
            keys.Key_End: playback.to_end,
            keys.Key_Escape: self._escape,
        }
        if a0 is not None and a0.key() in actions:
            actions[a0.key()]()

    def _escape(self) -> None:
        if not self.page.cancel_drag():
            (self.presenter.toggle if self.presenter.active else self.notice.hide)()

    def resizeEvent(self, a0: Any) -> None:
        self.notice.place()

    def dragEnterEvent(self, a0: QDragEnterEvent | None) -> None:
        if a0 is not None and _dropped_file(a0):
            a0.acceptProposedAction()

    def dropEvent(self, a0: QDropEvent | None) -> None:
        file = _dropped_file(a0) if a0 is not None else None
        if file is None:
            return
        if file.suffix.lower() in OPENABLE:
            self.documents.open(file)
        elif file.is_dir():
            self.presenter.present_folder(file)
        elif file.suffix.lower() == ".py":  # a drop by mistake must not run code
            offer = tr("Load"), partial(self.plugins.load, file)
            self.notice.show_message(tr("Loading {name} runs it.", name=file.name), offer)
        else:
            self.store.show_view("data")
            self.page.open_file(file)

    def closeEvent(self, a0: QCloseEvent | None) -> None:
        if a0 is not None and not (self.exporter.may_quit() and self.documents.may_leave()):
            a0.ignore()
            return
        if self.presenter.active:
            self.presenter.toggle()
        save_geometry(self)
        for page in self.tabs.pages.values():
            page.remember_layout()
        self.shut_down()
        self.closed.emit()

    def abandon(self) -> None:
        """Close without a question, as on a signal. Unsaved changes stay in a recovery copy."""
        self.documents.catch_up()
        if not self.documents.recovery.release():
            with suppress(OSError):  # the terminal may be gone
                copy = self.documents.recovery.write_temporary_copy()
                print("ravine:", tr("the unsaved scene is in {file}", file=copy), file=sys.stderr)
        # Each open menu or modal dialog runs an event loop, which has to end before the window's.
        self._hide_popups()
        self.closed.emit()

    def shut_down(self) -> None:
        self.documents.recovery.release()
        jobs = self.findChildren(Job)
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.close()
        self._hide_popups()

    def _hide_popups(self) -> None:
        for popup in self.findChildren((QMenu, QDialog)):
            popup.hide()

    def _follow_system_theme(self) -> None:
        self.set_theme()

    def _follow(self) -> None:
        self.tabs.follow()
        file = self.store.file
        self.setWindowTitle(f"{file.name}[*] – Ravine" if file else "Ravine[*]")
        if self.isWindowModified() != (file is not None and self.store.modified):
            self.setWindowModified(not self.isWindowModified())

    def _ask_for_plugin(self) -> None:
        if file := ask_what_to_open(
            self,
            tr("Load optimizers or models: this runs the file"),
            "Python (*.py)",  # not translated
        ):
            self.plugins.load(file)

    def _rebind_plugins(self) -> None:
        from ravine.core.activations.user_models import MODELS

        names = textwrap.shorten(", ".join(self.plugins.names), 70, placeholder=" …")
        only_models = all(name in MODELS for name in self.plugins.names)
        if only_models:
            where = tr("The Activations tab lists them, and they reload when you save.")
        else:
            where = tr("Add optimizer lists them, and they reload when you save.")
        self.notice.show_message(sentences(tr("Loaded {names}.", names=names), where))
        self.store.convert(Scene.rebound)
        self.documents.retry()


def _dropped_file(event: QDropEvent) -> Path | None:
    data = event.mimeData()
    urls = [url for url in data.urls() if url.isLocalFile()] if data else []
    return Path(urls[0].toLocalFile()) if urls else None
