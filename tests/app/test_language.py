"""Choosing a language, and what must stay the same in every language."""

import pytest
from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QDialogButtonBox

from ravine.app import render
from ravine.app.drawing import theme
from ravine.app.drawing.text import wrapped
from ravine.app.main import main
from ravine.core import table
from ravine.core.base import language
from ravine.core.base.cost import duration
from ravine.core.base.language import set_language, tr, using_language
from ravine.core.parallel.workers import Workers
from ravine.core.scene import TAB_OF, Lesson
from ravine.core.scene.file import load_scene, locate, open_scene, scene_bytes
from ravine.core.scene.glossary import terms_in

DIVERGING = {"landscape": {"runs": [{"optimizer": "sgd", "lr": 9}]}}


@pytest.fixture(autouse=True)
def english_afterwards():
    yield
    set_language(None)
    language.system_language.cache_clear()


@pytest.fixture
def japanese_font():
    if theme.font_problem("ja"):
        pytest.skip("no font has Japanese letters")


def set_locale(monkeypatch, **variables):
    for name in language.LOCALE_VARIABLES:
        monkeypatch.setenv(name, variables.get(name, ""))
    language.system_language.cache_clear()


def choose(user, name):
    menu = user.window.menus.languages
    menu.popup(user.window.pos())
    entry = next(action for action in menu.actions() if action.text() == name)
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(entry).center())
    user.wait()


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({"LANG": "ja_JP.UTF-8"}, "ja"),
        ({"LANG": "ja_JP.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANGUAGE": "tlh:ja:en", "LANG": "en_US"}, "ja"),
        ({"LANGUAGE": "en_GB:ja"}, "en"),
        ({}, "en"),
    ],
)
def test_the_system_chooses_the_language(monkeypatch, variables, code):
    set_locale(monkeypatch, **variables)
    assert language.language() == code


def test_another_language_is_one_file(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(language, "FOLDER", tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    header = r"Content-Type: text/plain; charset=UTF-8\nX-Language-Name: Français\n"
    for word in ("min", "minutes entières"):  # an edit is not hidden by the kept binary form
        entry = f'msgid "{{count:,.0f}} minutes"\nmsgstr "{{count:,.0f}} {word}"'
        (tmp_path / "fr.po").write_text(f'msgid ""\nmsgstr "{header}"\n\n{entry}\n', "utf-8")
        language._catalog.cache_clear()
        with using_language("fr"):
            assert (duration(180), duration(3)) == (f"3 {word}", "3 seconds")
    assert [language.language_name(code) for code in language.languages()] == [
        "English",
        "Français",
    ]


@pytest.mark.parametrize("command", [["nothing"], ["export", "nothing", "-o", "x.png"]])
def test_commands_take_a_language(command, capsys):
    assert main(["--language", "ja", *command]) == main([*command, "--language=ja_JP"]) == 2
    assert capsys.readouterr().err.count("というファイルやレッスンはありません") == 2
    assert main([*command, "--language", "tlh"]) == 2
    assert "unknown language 'tlh'" in capsys.readouterr().err


def test_a_worker_follows_each_change_of_language():
    with Workers(1) as workers:
        with using_language("ja"):
            assert workers.submit(duration, 180).result() == "3 分"
        assert workers.submit(duration, 180).result() == "3 minutes"


def test_switching_keeps_the_scene_and_undo_and_is_remembered(user, japanese_font):
    window = user.open({"landscape": {"steps": 5}})
    window.store.edit(["landscape"], {"steps": 6})
    scene = window.store.scene
    choose(user, "日本語")
    assert window.menus.languages.title().startswith("言語")
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert box.buttons()[0].text().startswith("キャンセル")
    assert window.store.scene == scene
    assert window.page.canvas.figure is not None and not window.page.stale
    window.activateWindow()
    QApplication.processEvents()
    user.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert window.store.scene.landscape.steps == 5

    set_language(None)
    assert user.open("classic", locate("classic")).page.lesson.heading.text == "定番のレース"
    choose(user, "English")
    assert user.window.page.lesson.heading.text == "The classic race"
    assert not user.window.store.modified


@pytest.mark.slow
@pytest.mark.parametrize("view", TAB_OF)
def test_work_goes_on_through_a_switch(user, japanese_font, view):
    small = {"training": {"steps": 5, "hidden": [4]}, "search": {"trials": 2, "steps": 5}}
    window = user.open(small | {"view": view, "maps": {"size": 16}})
    for code in ("ja", "en"):
        window.page.compute()
        window.choose_language(code)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        user.wait()
        assert window.page.work.complete and window.page.canvas.figure is not None
    result = window.page.result
    window.choose_language("ja")
    user.wait()  # the new page takes up the scene's view when it is shown
    assert window.page.result is result or not window.page.view.slow


def test_files_are_the_same_in_every_language(tmp_path, japanese_font):
    def files(code):
        render(DIVERGING, tmp_path / "x.csv", results=True, language=code)
        render("classic", tmp_path / "x.svg", language=code)
        with using_language(code):
            columns = repr(table(DIVERGING, results=True))
            scene = scene_bytes(open_scene(tmp_path / "x.svg"))
        return (tmp_path / "x.csv").read_bytes(), columns, scene

    assert files("en") == files("ja")
    assert "ジグザグ" in (tmp_path / "x.svg").read_text("utf-8")


def test_a_users_own_lesson_is_not_translated():
    ours = load_scene("classic").lesson
    own = Lesson(ours.heading, "Paths", questions=[{"ask": "Loss", "choices": ["Shrink to 0"]}])
    with using_language("ja"):
        assert tr("Paths") != "Paths" and own.translated() == own
        mixed = ours.edit(text="Paths").translated()
    assert mixed.text == "Paths" and mixed.questions[0].choices[0] == "前と同じく SGD"


def test_terms_are_found_in_text_without_spaces():
    with using_language("ja"):
        terms = terms_in("勾配消失はReLUと学習係数で変わるがHelloは違う")
    assert [term.name for term in terms] == ["勾配消失", "ReLU", "学習係数"]
    assert terms[1].meaning == "活性化関数 max(0, x) です。"


def test_text_without_spaces_fills_its_lines_and_keeps_its_punctuation(japanese_font):
    text = "SGD は、谷を横切って揺れます。「Momentum」なら、速く進みます（lr は 3e-4）。"
    for width in range(100, 200, 7):
        lines = wrapped(text, width)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert all(theme.text_width(line) <= width + 0.01 for line in lines)
        assert not any(line[0] in "、。」）" or line[-1] in "「（" for line in lines)
        assert all(any(word in line for line in lines) for word in ("Momentum", "3e-4"))
        assert lines[0].startswith("SGD は、谷")


def test_without_a_font_the_systems_language_gives_way(monkeypatch, tmp_path, capsys, user):
    def missing(text):
        return "".join(letter for letter in text if "\u3000" <= letter <= "\u9fff")

    monkeypatch.setattr(theme, "missing_characters", missing)
    monkeypatch.setattr("ravine.app.drawing.painter.missing_characters", missing)
    set_locale(monkeypatch, LANG="ja_JP.UTF-8")
    export = ["export", "classic", "-o", str(tmp_path / "x.png")]
    assert main(export) == 0 and "fonts-noto-cjk" in capsys.readouterr().err
    assert main([*export, "--language", "ja"]) == 2 and "Noto" in capsys.readouterr().err
    window = user.open("classic")
    assert window.page.lesson.heading.text == "The classic race" and window.notice.isVisible()
