from functools import partial
from threading import Event

import pytest
from PyQt6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PyQt6.QtGui import QDropEvent, QGuiApplication
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QDialog, QLabel, QMessageBox

from ravine.app import render
from ravine.app.export import export_job
from ravine.app.export.kinds import KINDS
from ravine.app.window import documents
from ravine.core.plugins.loading import unload_plugins
from ravine.core.scene import Scene
from ravine.core.scene.file import load_scene, open_scene, save_scene
from ravine.core.scene.lessons import lessons

Key, CONTROL, Button = Qt.Key, Qt.KeyboardModifier.ControlModifier, QMessageBox.StandardButton


@pytest.fixture
def file(tmp_path):
    save_scene(Scene(), tmp_path / "talk.toml")
    return tmp_path / "talk.toml"


def answer(button):
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().button(button).click())


def drop(window, file):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(file))])
    plain = Qt.KeyboardModifier.NoModifier
    window.dropEvent(
        QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, plain)
    )


def test_activations_is_the_second_tab_and_looking_at_it_is_no_edit(user, file):
    window = user.open(file, file)
    user.press(Key.Key_2, CONTROL)
    assert window.page.tab == "activations"
    assert not window.store.modified and not window.store.can_undo


def test_saving_asks_for_a_name_once(user, tmp_path, monkeypatch):
    names = iter([tmp_path / "new.toml"])
    monkeypatch.setattr(documents, "ask_where_to_save", lambda *_: next(names))
    window = user.open()
    for steps in (5, 6):
        window.store.edit(["landscape"], {"steps": steps})
        user.press(Key.Key_S, CONTROL)
        assert open_scene(tmp_path / "new.toml").landscape.steps == steps
    assert "new.toml" in window.windowTitle() and not window.isWindowModified()
    assert window.documents.recent() == [tmp_path / "new.toml"]


@pytest.mark.parametrize(
    ("button", "closes", "steps"),
    [(Button.Cancel, False, 30), (Button.Discard, True, 30), (Button.Save, True, 5)],
)
def test_closing_with_unsaved_changes_asks_first(user, file, button, closes, steps):
    window = user.open(file, file)
    user.type(user.find("steps"), "5")
    answer(button)
    assert window.close() == closes
    assert open_scene(file).landscape.steps == steps


def test_a_lesson_is_never_the_file_that_save_writes(user, file):
    window = user.open(file, file)
    window.documents.open(lessons()["classic"])
    assert window.store.file is None
    assert window.page.lesson.text.text == open_scene("classic").lesson.text
    window.store.undo()
    assert window.store.file == file


def test_a_bad_file_is_named_and_the_scene_stays(user, tmp_path):
    window = user.open()
    (tmp_path / "bad.toml").write_text("[landscape]\nstep = 3")
    drop(window, tmp_path / "bad.toml")
    assert "bad.toml" in window.notice.text.text() and "'steps'" in window.notice.text.text()
    assert window.store.scene == Scene()


def test_a_dropped_figure_brings_its_scene_back_and_is_not_saved_over(user, tmp_path):
    window = user.open()
    drop(window, render({"landscape": {"surface": "beale"}}, tmp_path / "a.png", size="320x180"))
    assert (window.store.scene.landscape.surface.name, window.store.file) == ("beale", None)


def test_a_dropped_python_file_does_not_run_until_asked(user, tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    drop(user.open(), tmp_path / "mine.py")
    user.wait()
    assert not (tmp_path / "ran").exists()
    user.click("Load")
    user.wait()
    assert (tmp_path / "ran").exists()


def test_the_size_of_the_window_is_remembered(user):
    window = user.open(size=(760, 640))
    window.close()
    assert type(window)(Scene()).height() == 640


def test_the_lessons_menu_holds_every_lesson_in_groups(user):
    menu = user.open().menus.lessons
    menu.aboutToShow.emit()
    groups = [action.menu() for action in menu.actions() if action.menu()]
    assert sum(len(group.actions()) for group in groups) == len(lessons()) >= 22
    groups[1].actions()[0].trigger()
    assert user.window.page.tab == "activations"


def test_presenting_tucks_the_panel_away_and_pages_through_a_folder(user, tmp_path):
    for number in (1, 2, 10):
        save_scene(Scene(title=str(number)), tmp_path / f"slide{number}.toml")
    window = user.open()
    drop(window, tmp_path)
    user.wait()
    assert window.isFullScreen() and window.page.panel.isHidden()
    assert window.page.canvas.magnification > 1
    titles = []
    for key in (Key.Key_PageDown, Key.Key_PageDown, Key.Key_PageDown, Key.Key_PageUp):
        user.press(key)
        titles.append(window.store.scene.title)
    assert titles == ["2", "10", "10", "2"]
    user.press(Key.Key_Escape)
    assert not window.isFullScreen() and window.page.panel.isVisible()


def test_a_folder_from_another_system_presents_the_same_slides(user, tmp_path):
    save_scene(Scene(title="first"), tmp_path / "A.TOML")
    (tmp_path / "._A.toml").write_bytes(b"\0\5\26\7")
    user.open().presenter.present_folder(tmp_path)
    assert user.window.store.scene.title == "first"


def test_page_down_begins_the_lessons(user):
    window = user.open()
    user.press(Key.Key_PageDown)
    assert window.store.scene == open_scene("classic")


def test_the_figure_follows_the_theme(user):
    window = user.open()

    def has_paper(colour):
        return window.page.canvas.grab().toImage().pixelColor(2, 2).name() == colour

    for theme, paper in (("dark", "#15181e"), ("light", "#ffffff")):
        window.set_theme(theme)  # which restyles a few widgets at a time
        user.qtbot.waitUntil(partial(has_paper, paper), timeout=30_000)


def test_copy_puts_the_figure_on_the_clipboard(user):
    user.open()
    user.press(Key.Key_C, CONTROL)
    user.wait()
    assert QGuiApplication.clipboard().image().width() == 1920
    QGuiApplication.clipboard().clear()


def test_the_sheet_of_shortcuts_is_read_from_the_menus(user):
    window = user.open()
    user.press(Key.Key_F1)
    texts = [label.text() for label in window.findChild(QDialog).findChildren(QLabel)]
    assert texts[texts.index("Export") + 1] == "Ctrl+E"


def test_the_dialog_previews_and_exports_while_the_window_stays_live(user, tmp_path, monkeypatch):
    window = user.open()
    user.click("Export")
    dialog = window.export_dialog
    monkeypatch.setattr("ravine.app.export.dialog.ask_where_to_save", lambda *_: tmp_path / "a.mp4")
    user.click(dialog.kind_buttons["MP4"])
    user.type(dialog.fields.controls["size"].field, "320x180")
    user.qtbot.waitUntil(lambda: not dialog.preview.pixmap().isNull())
    user.click(dialog.export_button)
    window.store.edit(["landscape"], {"steps": 9})
    user.wait()
    assert open_scene(tmp_path / "a.mp4") == Scene()
    assert dialog.isHidden() and "a.mp4" in window.notice.text.text()


def test_a_cancelled_export_leaves_the_old_file(user, tmp_path, qtbot):
    (tmp_path / "a.gif").write_bytes(b"old")
    window = user.open()
    window.export()
    dialog = window.export_dialog
    user.type(dialog.fields.controls["seconds"].field, "600")
    with qtbot.waitSignal(dialog.job.progressed, timeout=60_000):
        dialog.export_to(tmp_path / "a.gif")
    user.click(dialog.cancel_button)
    dialog.job.close()
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a.gif", b"old")]


@pytest.mark.parametrize("kind", ["PNG", "HTML", "CSV", "LaTeX"])
@pytest.mark.parametrize("is_too_late", [False, True])
def test_an_export_cancelled_at_its_end_changes_no_file_or_else_says_so(
    user, tmp_path, monkeypatch, kind, is_too_late
):
    file, reached, clicked = tmp_path / f"a{KINDS[kind].suffix}", Event(), Event()
    file.write_bytes(b"old")
    decide = export_job._go_on_unless_cancelled

    def wait_for_the_click(decision):
        if is_too_late:
            decide(decision)
        reached.set()
        assert clicked.wait(60)
        if not is_too_late:
            decide(decision)

    window = user.open()
    window.export()
    dialog = window.export_dialog
    user.click(dialog.kind_buttons[kind])
    monkeypatch.setattr(export_job, "_go_on_unless_cancelled", wait_for_the_click)
    dialog.export_to(file)
    user.qtbot.waitUntil(reached.is_set, timeout=60_000)
    QTest.mouseClick(dialog.cancel_button, Qt.MouseButton.LeftButton)
    clicked.set()
    user.wait()
    dialog.job.close()
    assert (file.read_bytes() != b"old") == (file.name in window.notice.text.text()) == is_too_late
    assert list(tmp_path.iterdir()) == [file]


def test_a_scene_with_fewer_runs_opens_from_another_tab_and_space_still_plays(user):
    window = user.open()
    user.press(Key.Key_2, CONTROL)
    window.store.open(load_scene({"landscape": {"runs": [{}]}}))
    user.wait()
    assert len(window.page.cards.cards) == 1 and window.page.playback.playing
    user.press(Key.Key_Space)
    assert not window.page.playback.playing


def test_a_scene_opens_once_its_plugin_is_loaded_and_new_code_is_no_longer_tuned(user, tmp_path):
    code = "class Mine:\n    def update(self, params, grads): pass\n"
    (tmp_path / "mine.py").write_text(code)
    (tmp_path / "a.toml").write_text("[landscape]\ntuned = 'yes'\nruns = [{optimizer = 'Mine'}]")
    window = user.open()
    assert not window.documents.open(tmp_path / "a.toml")
    try:
        for text, tuned in ((code, "yes"), (code + "# changed\n", "")):
            (tmp_path / "mine.py").write_text(text)
            window.plugins.load(tmp_path / "mine.py")
            user.wait()
            landscape = window.store.scene.landscape
            assert (landscape.runs[0].optimizer.name, landscape.tuned) == ("Mine", tuned)
    finally:
        unload_plugins()


def test_picking_the_run_to_search_keeps_the_others(user):
    window = user.open({"view": "search"})
    user.pick(window.page.run, "Adam")
    training = window.store.scene.training
    assert (training.searched, training.runs) == (4, Scene().training.runs)


def test_turning_a_page_in_a_talk_asks_nothing_and_changes_no_file(user, file):
    save_scene(Scene(title="next"), file.with_name("talk2.toml"))
    window = user.open(file, file)
    user.press(Key.Key_F5)
    window.store.edit(["landscape"], {"steps": 5})
    user.press(Key.Key_PageDown)
    assert (window.store.scene.title, open_scene(file)) == ("next", Scene())
    window.store.undo()
    assert window.store.scene.landscape.steps == 5


def test_train_these_keeps_the_lessons_text(user):
    window = user.open({"view": "activations", "lesson": {"text": "mine"}})
    user.click("Train these")
    assert (window.store.scene.view, window.store.scene.lesson.text) == ("training", "mine")


def test_a_dropped_still_of_a_trainings_last_step_pauses_there(user, tmp_path, training_on_threads):
    training = {"steps": 401, "hidden": [2], "runs": [{}]}  # playback takes two steps at a time
    scene = {"view": "training", "data": {"source": "moons"}, "training": training}
    window = user.open()
    drop(window, render(scene, tmp_path / "a.png", size="320x180", step=401))
    user.wait()
    assert window.page.canvas.figure.count(window.page.playback.position) == 401


def test_a_dropped_still_pauses_at_its_step_and_fills_in_the_export_dialog(user, tmp_path):
    window = user.open()
    drop(window, render(None, tmp_path / "a.png", size="320x180", step=5, theme="dark"))
    user.wait()
    assert (window.page.playback.position, window.page.playback.playing) == (5, False)
    assert (window.export_dialog.kind, window.export_dialog.options.theme) == ("PNG", "dark")
