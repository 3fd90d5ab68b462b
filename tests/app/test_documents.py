"""No unsaved change is lost, whether it was made in the window or in an editor."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QDialog, QPlainTextEdit

from ravine.app.state.preferences import settings
from ravine.app.window import documents, recovery
from ravine.app.window.lesson_editor import LessonEditor
from ravine.core.network.data import Data
from ravine.core.scene import Scene
from ravine.core.scene.file import open_scene, save_scene

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture
def file(tmp_path):
    save_scene(Scene(), tmp_path / "talk.toml")
    return tmp_path / "talk.toml"


@pytest.fixture
def no_recovery():
    """A file is in the folder's place, which stops even the root user."""
    recovery.folder().parent.mkdir(parents=True)
    recovery.folder().touch()


def answer(text):
    """Click this button of the next question. The returned list gets the question."""
    asked = []

    def click():
        box = QApplication.activeModalWidget()
        asked.append(box.text())
        next(button for button in box.buttons() if button.text() == text).click()

    QTimer.singleShot(0, click)
    return asked


def set_steps(user, steps):
    user.type(user.find("steps"), str(steps))
    user.window.page.canvas.setFocus()


def kept_steps():
    return sorted(open_scene(copy).landscape.steps for copy in recovery.restorable())


def restore(user, index=0):
    menu = user.window.menus.unsaved
    menu.aboutToShow.emit()
    menu.actions()[index].trigger()
    return user.window.store


def edit_elsewhere(file, steps):
    file.write_text(f"# my comment\n[landscape]\nsteps = {steps}\n")
    return file.read_text()


def test_every_untitled_scene_that_was_left_can_be_restored(user):
    window = user.open()
    set_steps(user, 41)
    user.press(Key.Key_PageDown)
    set_steps(user, 42)
    user.press(Key.Key_PageDown)  # this lesson is only looked at
    assert window.close()
    assert kept_steps() == [41, 42]
    user.open()
    user.click("Restore it")
    assert user.window.store.scene.landscape.steps == 42
    assert restore(user).scene.landscape.steps == 41
    assert user.window.close()
    assert kept_steps() == [41, 42]


def test_a_launch_offers_an_unsaved_scene_only_once(user):
    user.open()
    set_steps(user, 41)
    user.window.close()
    assert user.open().notice.isVisible()
    assert user.open().notice.isHidden()
    assert kept_steps() == [41]


def test_an_older_copy_is_offered_once_its_window_is_gone(user):
    first = user.open()
    set_steps(user, 41)
    user.qtbot.waitUntil(lambda: any(recovery.folder().glob("*.toml")))
    user.open()
    set_steps(user, 42)
    user.window.close()
    user.open()
    first.close()
    user.open()
    user.click("Restore it")
    assert user.window.store.scene.landscape.steps == 41


def test_two_windows_keep_a_copy_each_and_take_none_from_the_other(user):
    windows = []
    for steps in (41, 42):
        windows.append(user.open())
        assert user.window.notice.isHidden()
        set_steps(user, steps)
        user.qtbot.waitUntil(lambda: len([*recovery.folder().glob("*.toml")]) == len(windows))
    assert kept_steps() == []
    assert all(window.close() for window in windows)
    assert kept_steps() == [41, 42]


def test_a_half_typed_value_is_kept_on_closing(user):
    window = user.open()
    user.type(user.find("steps"), "41", enter=False)
    assert window.close() and kept_steps() == [41]


def test_saving_undoing_or_discarding_leaves_no_copy(user, file):
    window = user.open(file, file)
    for finish in (window.documents.save, window.store.undo):
        set_steps(user, window.store.scene.landscape.steps + 1)
        window.documents.recovery.update()
        assert any(recovery.folder().glob("*.toml"))
        finish()
        user.qtbot.waitUntil(lambda: not any(recovery.folder().glob("*.toml")))
    set_steps(user, 5)
    answer("Discard")
    assert window.close() and not any(recovery.folder().iterdir())


def test_edited_slides_are_restored_as_unsaved_edits_of_their_files(user, file):
    save_scene(Scene(title="next"), second := file.with_name("talk2.toml"))
    window = user.open()
    window.presenter.present_folder(file.parent)
    for steps, key in ((41, Key.Key_PageDown), (42, Key.Key_PageUp)):
        window.store.edit(["landscape"], {"steps": steps})
        user.press(key)
    assert window.close()
    user.open()
    for slide, steps in ((second, 42), (file, 41)):
        assert restore(user).file == slide and user.window.isWindowModified()
        user.press(Key.Key_S, CONTROL)
        assert open_scene(slide).landscape.steps == steps
    assert kept_steps() == []


def test_a_restored_scene_does_not_overwrite_what_its_file_got_since(user, file):
    user.open(file, file)
    set_steps(user, 41)
    user.window.abandon()
    user.window.shut_down()
    text = edit_elsewhere(file, 7)
    user.open()
    restore(user)
    asked = answer("Cancel")
    user.press(Key.Key_S, CONTROL)
    assert "both here and elsewhere" in asked[0] and file.read_text() == text


def use_arrays(window, scale):
    data = Data([[scale * row, row % 3] for row in range(20)], [0, 1] * 10)
    window.store.edit((), {"data": data})
    window.documents.recovery.update()
    return data.files()[0].read_bytes()


def kept_arrays():
    return {file.read_bytes() for file in recovery.folder().glob("arrays-*")}


@pytest.mark.parametrize("at_launch", [False, True])
def test_arrays_are_kept_only_while_a_copy_needs_them(user, file, at_launch):
    first = user.open()
    untitled = use_arrays(first, 1)
    first.documents.open(file)
    use_arrays(first, 2)
    edited = use_arrays(first, 3)
    assert kept_arrays() == {untitled, edited}
    first.abandon()

    (copy,) = (copy for copy in recovery.restorable() if recovery.origin_of(copy).file)
    window = user.open(copy, copy) if at_launch else user.open()
    assert at_launch or window.documents.open(copy)
    assert kept_arrays() == {untitled, edited}
    answer("Discard")
    window.documents.reset()
    assert kept_arrays() == {untitled}
    window.store.undo()
    assert window.store.scene.data.files()[0].read_bytes() == edited


def test_arrays_stay_for_another_window_and_go_with_the_last_copy(user):
    first, second = user.open(), user.open()
    arrays = use_arrays(first, 1)
    assert use_arrays(second, 1) == arrays
    for window, kept in ((first, {arrays}), (second, set())):
        window.store.undo()
        window.close()
        assert kept_arrays() == kept


def test_a_restored_scene_whose_file_is_gone_is_untitled(user, file):
    user.open(file, file)
    set_steps(user, 41)
    user.window.shut_down()
    user.window.store.blockSignals(True)  # or else it would notice, and take its copy back
    file.unlink()
    user.open()
    store = restore(user)
    assert (store.file, store.modified, store.scene.landscape.steps) == (None, True, 41)


def test_the_copies_of_version_0_2_can_be_restored(user):
    folder = Path(settings().fileName()).parent
    folder.mkdir(parents=True)
    edit_elsewhere(folder / "last-session.toml", 41)
    edit_elsewhere(folder / "autosave.toml", 42)
    window = user.open()
    user.click("Restore it")
    assert window.store.modified and window.store.file is None
    assert window.close() and kept_steps() == [41, 42]


@pytest.mark.parametrize("leave", ["close", "turn the page", "turn a slide", "reset"])
def test_with_no_recovery_copy_even_an_untitled_scene_is_asked_about(user, no_recovery, leave):
    window = user.open()
    set_steps(user, 41)
    if leave == "turn a slide":
        user.press(Key.Key_F5)
    asked = answer("Cancel")
    actions = {"close": window.close, "reset": window.documents.reset}
    actions.get(leave, lambda: user.press(Key.Key_PageDown))()
    assert asked[0].startswith("Save the changes to this scene?")
    assert window.isVisible() and window.store.scene.landscape.steps == 41


def test_a_clean_scene_follows_its_file_and_stays_on_its_tab(user, file):
    window = user.open(file, file)
    user.press(Key.Key_2, CONTROL)
    save_scene(Scene(title="replaced"), file)
    user.qtbot.waitUntil(lambda: window.store.scene.title == "replaced")
    edit_elsewhere(file, 7)
    user.qtbot.waitUntil(lambda: window.store.scene.landscape.steps == 7)
    assert window.page.tab == "activations" and not window.store.modified


def test_saving_a_clean_scene_just_after_an_outside_edit_writes_nothing(user, file):
    window = user.open(file, file)
    text = edit_elsewhere(file, 7)
    assert window.documents.save()
    assert (file.read_text(), window.store.scene.landscape.steps) == (text, 7)


def test_saving_with_nothing_changed_leaves_a_hand_written_file_alone(user, file):
    text = edit_elsewhere(file, 7)
    assert user.open(file, file).documents.save() and file.read_text() == text
    file.unlink()
    assert user.window.documents.save() and open_scene(file).landscape.steps == 7


@pytest.mark.parametrize("choice", ["Cancel", "Save"])
def test_quitting_asks_about_a_scene_whose_file_is_gone(user, file, choice):
    edit_elsewhere(file, 7)
    window = user.open(file, file)
    file.unlink()
    asked = answer(choice)
    user.press(Key.Key_Q, CONTROL)
    assert asked == ["talk.toml was deleted or moved. Save it again?"]
    window.shut_down()
    assert (file.exists(), kept_steps()) == ((True, []) if choice == "Save" else (False, [7]))


def test_a_scene_is_unsaved_only_while_its_file_is_gone(user, file):
    window = user.open(file, file)
    moved = file.rename(file.with_name("moved.toml"))
    user.qtbot.waitUntil(window.isWindowModified)
    moved.rename(file)
    user.qtbot.waitUntil(lambda: not window.isWindowModified())


def test_a_signal_keeps_a_copy_of_a_scene_whose_file_is_gone(user, file):
    edit_elsewhere(file, 7)
    window = user.open(file, file)
    file.unlink()
    window.abandon()
    assert kept_steps() == [7]


def test_an_outside_edit_with_a_mistake_is_named_and_not_saved_over(user, file):
    window = user.open(file, file)
    file.write_text("[landscape]\nstep = 7")
    user.qtbot.waitUntil(lambda: "'steps'" in window.notice.text.text())
    answer("Cancel")
    assert not window.documents.save() and file.read_text().endswith("step = 7")


@pytest.mark.parametrize(
    ("choice", "in_file", "in_window", "kept"),
    [
        ("Cancel", 7, 41, [41]),
        ("Reload", 7, 7, [41]),
        ("Overwrite", 41, 41, []),
        ("Save as…", 7, 41, []),
    ],
)
def test_when_both_changed_the_user_chooses(
    user, file, monkeypatch, choice, in_file, in_window, kept
):
    monkeypatch.setattr(documents, "ask_where_to_save", lambda *_: file.with_name("mine.toml"))
    window = user.open(file, file)
    set_steps(user, 41)
    edit_elsewhere(file, 7)
    user.qtbot.waitUntil(window.notice.isVisible)
    answer(choice)
    user.click("Choose a version…")
    window.shut_down()
    assert open_scene(file).landscape.steps == in_file
    assert (window.store.scene.landscape.steps, kept_steps()) == (in_window, kept)


def test_closing_during_an_export_asks(user, tmp_path):
    window = user.open()
    window.export()
    dialog = window.export_dialog
    user.type(dialog.fields.controls["seconds"].field, "60")
    dialog.export_to(tmp_path / "a.gif")
    answer("Keep exporting")
    assert not window.close() and dialog.job.busy
    answer("Stop and quit")
    assert window.close() and not any(tmp_path.iterdir())


def test_lesson_text_is_kept_while_it_is_typed_and_redo_takes_back_cancel(user):
    window = user.open()
    LessonEditor(window, window.store).open()
    dialog = window.findChild(QDialog)
    QTest.keyClicks(dialog.findChild(QPlainTextEdit), "long text")
    assert window.store.scene.lesson.text == "long text"
    QTest.keyClick(dialog, Key.Key_Escape)
    assert window.store.scene == Scene()
    window.store.redo()
    assert window.store.scene.lesson.text == "long text"


SIGNALLED = """
import os, signal, sys
from PyQt6.QtCore import QSettings, QTimer
from ravine.app.window import window as module
from ravine.app.window.launch import run_window
from ravine.app.window.lesson_editor import LessonEditor
from ravine.core.scene.file import open_scene

folder, file, number, doing = sys.argv[1:]
signal.signal(signal.SIGHUP, signal.SIG_DFL)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
begin = module.Window.begin

def edit_and_get_signal(self):
    begin(self)
    self.store.edit(["landscape"], {"steps": 41})
    def act():
        wait = 1500 if int(number) == signal.SIGKILL else 100
        QTimer.singleShot(wait, lambda: os.kill(os.getpid(), int(number)))
        {"dialog": self.documents.save_as, "question": self.close}.get(doing, lambda: None)()
    QTimer.singleShot(0, act)

module.Window.begin = edit_and_get_signal
run_window(open_scene(file), file, pass_on_signals=doing == "script")
"""


def get_signal(file, name, doing):
    folder, number = recovery.folder().parents[1], int(getattr(signal, name))
    command = [sys.executable, "-c", SIGNALLED, folder, file, str(number), doing]
    environment = os.environ | {"TMPDIR": str(file.parent)}
    return subprocess.run(command, capture_output=True, text=True, timeout=60, env=environment)


@on_posix
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "doing", "status"),
    [
        ("SIGTERM", "dialog", 0),
        ("SIGHUP", "question", 0),
        ("SIGINT", "dialog", 0),
        ("SIGTERM", "script", -15),
        ("SIGKILL", "nothing", -9),
    ],
)
def test_a_signal_ends_the_program_and_the_scene_can_be_restored(file, name, doing, status):
    done = get_signal(file, name, doing)
    assert (done.returncode, done.stderr) == (status, "")
    assert kept_steps() == [41] and open_scene(file) == Scene()


@on_posix
@pytest.mark.slow
def test_with_no_recovery_folder_a_signal_leaves_a_temporary_copy(file, no_recovery):
    copy = get_signal(file, "SIGTERM", "nothing").stderr.partition(" is in ")[2].strip()
    assert open_scene(copy).landscape.steps == 41
    assert Path(copy).parent.stat().st_mode & 0o077 == 0  # it may hold the user's data too


@pytest.mark.parametrize("leave", ["save", "close", "abandon", "next lesson"])
def test_an_edit_that_is_still_being_worked_out_is_kept(user, file, leave):
    window = user.open(file, file) if leave == "save" else user.open()
    picker = window.page.picker
    user.let_edits_land = lambda: None
    picker.field.setFocus()
    user.type(picker.field, "x^4 + y^2", enter=False)
    assert not window.store.modified
    if leave in ("close", "abandon"):
        getattr(window, leave)()
    else:
        user.press(*((Key.Key_S, CONTROL) if leave == "save" else (Key.Key_PageDown,)))
    (kept,) = [file] if leave == "save" else recovery.restorable()
    assert open_scene(kept).landscape.surface.build()(2, 1) == 17


def test_an_offer_to_choose_a_version_saves_nothing_once_the_conflict_is_over(user, file, qtbot):
    window, original = user.open(file, file), file.read_bytes()
    set_steps(user, 41)
    edit_elsewhere(file, 42)
    qtbot.waitUntil(window.notice.isVisible)
    file.write_bytes(original)
    user.click("Choose a version…")
    assert file.read_bytes() == original
