"""The menu bar."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu

from ravine.app.controls.widgets import add_action
from ravine.app.state.preferences import settings
from ravine.app.state.store import Store
from ravine.app.window import dialogs, recovery
from ravine.app.window.documents import Documents
from ravine.app.window.exporter import Exporter
from ravine.app.window.presenter import Presenter
from ravine.app.window.tab_names import TAB_NAMES
from ravine.app.window.tabs import Tabs
from ravine.core.base.language import language_name, languages, tr
from ravine.core.scene import TABS
from ravine.core.scene.lessons import lesson_group, lessons, shown_heading

Keys = QKeySequence.StandardKey
MAX_LISTED = 15


class Menus(QObject):
    announced = pyqtSignal(str)
    plugin_requested = pyqtSignal()
    theme_chosen = pyqtSignal(str)
    language_chosen = pyqtSignal(object)  # a code, or None for the system's
    language_choice: str | None = None

    def __init__(
        self,
        window: QMainWindow,
        store: Store,
        tabs: Tabs,
        documents: Documents,
        exporter: Exporter,
        presenter: Presenter,
    ) -> None:
        super().__init__(window)
        self._window, self._store, self._documents = window, store, documents
        add = self._add

        file = self._menu(tr("&File"))
        add(file, tr("&Open…"), documents.ask_open, Keys.Open)
        self.recent = self._submenu(file, tr("Open &recent"))
        self.recent.aboutToShow.connect(self._list_recent)
        self.unsaved = self._submenu(file, tr("Restore an &unsaved scene"))
        self.unsaved.aboutToShow.connect(self._list_unsaved)
        file.addSeparator()
        add(file, tr("&Save"), documents.save, Keys.Save)
        add(file, tr("Save &as…"), documents.save_as, "Ctrl+Shift+S")
        add(file, tr("&Export…"), exporter.open_dialog, "Ctrl+E")
        file.addSeparator()
        add(file, tr("Load o&ptimizers or models…"), self.plugin_requested.emit)
        file.addSeparator()
        add(file, tr("&Quit"), window.close, "Ctrl+Q")

        edit = self._menu(tr("&Edit"))
        self.undo = add(edit, tr("&Undo"), store.undo, Keys.Undo)
        self.redo = add(edit, tr("&Redo"), store.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        edit.addSeparator()
        add(edit, tr("&Copy figure"), exporter.copy_figure, Keys.Copy)
        add(edit, tr("&Lesson and questions…"), self._edit_lesson)
        edit.addSeparator()
        add(edit, tr("Reset &everything"), documents.reset)

        view = self._menu(tr("&View"))
        for index, tab in enumerate(TABS):
            add(view, tr(TAB_NAMES[tab]), partial(tabs.setCurrentIndex, index), f"Ctrl+{index + 1}")
        view.addSeparator()
        add(view, tr("&Run or stop"), lambda: tabs.page.run_or_stop(), "Ctrl+R")
        view.addSeparator()
        themes, group = self._submenu(view, tr("&Theme")), QActionGroup(self)
        names = {"system": tr("&System"), "light": tr("&Light"), "dark": tr("&Dark")}
        for choice, name in names.items():
            action = add(themes, name, partial(self.theme_chosen.emit, choice))
            action.setCheckable(True)
            action.setChecked(choice == settings().value("theme", "system"))
            group.addAction(action)
        self.languages = self._submenu(view, tr("&Language"))
        self.languages.aboutToShow.connect(self._list_languages)
        add(view, tr("&Present"), presenter.toggle, "F5")
        add(view, tr("Present a &folder…"), presenter.ask_for_folder)

        self.lessons = self._menu(tr("&Lessons"))
        add(self.lessons, tr("&Start the course"), presenter.open_first_lesson)
        add(self.lessons, tr("&Next lesson"), partial(presenter.turn, 1), "PgDown")
        add(self.lessons, tr("&Previous lesson"), partial(presenter.turn, -1), "PgUp")
        self.lessons.addSeparator()
        self.lessons.aboutToShow.connect(self._list_lessons)

        help = self._menu(tr("&Help"))
        add(help, tr("&Manual"), self._show_manual, "Shift+F1")
        add(help, tr("&Shortcuts"), lambda: dialogs.show_shortcuts(window), "F1")
        add(help, tr("&About Ravine"), lambda: dialogs.show_about(window))
        store.changed.connect(self._enable)
        self._enable()

    def _menu(self, title: str) -> QMenu:
        return self._submenu(self._window.menuBar(), title)

    def _submenu(self, parent: Any, title: str) -> QMenu:
        menu: QMenu = parent.addMenu(title)
        return menu

    def _add(self, menu: QMenu, text: str, act: Callable[[], Any], *keys: Any) -> QAction:
        action: QAction = add_action(menu, text, act)
        action.setShortcuts([QKeySequence(key) for key in keys])
        self._window.addAction(action)  # so that its keys work while the menu bar is hidden
        return action

    def _edit_lesson(self) -> None:
        from ravine.app.window.lesson_editor import LessonEditor

        editor = LessonEditor(self._window, self._store)
        editor.announced.connect(self.announced)
        editor.open()

    def _show_manual(self) -> None:
        from ravine.app.window.manual import Manual

        manual = self._window.findChild(Manual) or Manual(self._window)
        manual.show()
        manual.raise_()
        manual.activateWindow()

    def _enable(self) -> None:
        self.undo.setEnabled(self._store.can_undo)
        self.redo.setEnabled(self._store.can_redo)

    def _list_languages(self) -> None:
        self.languages.clear()
        for code in (None, *languages()):
            name = language_name(code) if code else tr("&System")
            action = add_action(self.languages, name, partial(self.language_chosen.emit, code))
            action.setCheckable(True)
            action.setChecked(code == self.language_choice)

    def _list_recent(self) -> None:
        documents = self._documents
        self.recent.clear()
        for file in documents.recent():
            add_action(
                self.recent, file.name.replace("&", "&&"), partial(documents.open, file), str(file)
            )
        if self.recent.isEmpty():
            add_action(self.recent, tr("Nothing yet"), lambda: None).setEnabled(False)

    def _list_unsaved(self) -> None:
        documents, copies = self._documents, recovery.restorable()
        self.unsaved.clear()
        for copy in copies[:MAX_LISTED]:
            origin = recovery.origin_of(copy)
            name = " ".join(origin.name.split())[:50].replace("&", "&&")
            text = f"{name}\t{datetime.fromtimestamp(recovery.written_at(copy)):%Y-%m-%d %H:%M}"
            add_action(self.unsaved, text, partial(documents.open, copy), origin.file)
        if len(copies) > MAX_LISTED:
            add_action(self.unsaved, tr("Older…"), partial(documents.ask_open, recovery.folder()))
        if not copies:
            add_action(self.unsaved, tr("There is none"), lambda: None).setEnabled(False)

    def _list_lessons(self) -> None:
        self.lessons.aboutToShow.disconnect(self._list_lessons)
        groups: dict[str, QMenu] = {}
        for file in lessons().values():
            group = tr(lesson_group(file))
            if group not in groups:
                groups[group] = self._submenu(self.lessons, group)
            heading = shown_heading(file).replace("&", "&&")
            add_action(groups[group], heading, partial(self._documents.open, file))
