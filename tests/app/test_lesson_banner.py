"""A lesson asks for a prediction, lets the student try it, and then explains."""

import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QImage, QPainter
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from ravine.app.controls.fields import Control
from ravine.app.controls.notice import TextScroller
from ravine.app.controls.prose_label import ProseLabel
from ravine.app.controls.widgets import Drawer, label
from ravine.app.drawing.prose import Paragraph, read_prose
from ravine.app.window.lesson_editor import LessonEditor
from ravine.core import BadInput
from ravine.core.scene.changes import changed
from ravine.core.scene.file import load_scene, open_scene, save_scene
from ravine.core.scene.lessons import lessons
from ravine.core.scene.questions import Question

CHOICE = {"ask": "Which?", "choices": ["this", "that", "neither"], "answer": 2, "why": "Because."}
OPEN = {"ask": "How far?", "why": "Very far. " * 200}
QUIZ = {"lesson": {"heading": "Quiz", "text": "Look. " * 300, "questions": [CHOICE, OPEN]}}


def texts_shown(banner):
    return " ".join(text.text for text in banner.findChildren(ProseLabel) if text.isVisible())


@pytest.mark.parametrize(("choice", "verdict"), [("A", "The answer is B"), ("B", "You were right")])
def test_the_answer_is_hidden_until_it_is_asked_for(user, choice, verdict):
    banner = user.open(QUIZ).page.lesson
    user.click(f"Choice {choice}")
    assert "Now try it" in texts_shown(banner)
    assert "Because." not in texts_shown(banner) and verdict not in texts_shown(banner)
    user.click("Show the answer")
    user.wait()
    assert "Because." in texts_shown(banner) and verdict in texts_shown(banner)
    assert not banner.question.why.visibleRegion().isEmpty()
    user.click("Next question")
    user.type(user.find("Your prediction"), "a little")
    assert "How far?" in texts_shown(banner) and "Very far" not in texts_shown(banner)
    user.click("Show the answer")
    assert "Very far" in texts_shown(banner) and not user.window.store.modified


@pytest.mark.parametrize("presenting", [False, True])
def test_the_figure_keeps_its_size_whatever_the_lesson_says(user, presenting):
    window = user.open({"lesson": {"text": "Short."}} if presenting else None, size=(1024, 600))
    if presenting:
        user.press(Qt.Key.Key_F5)
    user.wait()
    sizes = window.size(), window.page.canvas.size()
    window.store.open(load_scene(QUIZ))
    for name in ("Choice A", "Show the answer", "Next question", "Show the answer"):
        user.click(name)
        user.wait()
        assert (window.size(), window.page.canvas.size()) == sizes
        assert window.page.lesson.later.visibleRegion().boundingRect().height() > 18


def test_the_first_screen_offers_the_course_and_back_and_next_go_through_it(user):
    window = user.open()
    user.click("Start the course")
    banner = window.page.lesson
    assert banner.place.text() == f"1 of {len(lessons())}" and not banner.back.isEnabled()
    assert not window.tabs.course_button.isVisible()
    user.click("Next")
    assert window.store.scene == open_scene("learning-rate")
    assert banner.place.text() == f"2 of {len(lessons())}"
    user.click("Back")
    assert window.store.scene == open_scene("classic")


def test_each_of_our_questions_starts_from_the_lessons_settings(user):
    window = user.open("learning-rate", lessons()["learning-rate"])
    user.type(user.find("steps"), "5")
    user.click("Skip this question")
    assert window.store.scene == open_scene("learning-rate")


def test_our_note_goes_when_its_path_changes_and_reset_brings_it_back(user):
    store = user.open("classic", lessons()["classic"]).store
    zigzags, swinging = store.scene.landscape.notes
    own = zigzags.edit(text="My own note")
    store.edit(["landscape"], {"notes": (zigzags, swinging, own), "colour_map": "sand"})
    assert store.scene.landscape.notes == (zigzags, swinging, own)
    user.type(user.find("lr"), "0.3")
    assert store.scene.landscape.notes == (swinging, own)
    user.click("Reset")
    assert store.scene.landscape.notes == (zigzags, swinging)


def test_the_notes_of_a_users_file_stay_when_their_paths_change(user, tmp_path):
    store = user.open("classic", lessons()["classic"]).store
    store.saved_as(tmp_path / "mine.toml", "")
    user.type(user.find("lr"), "0.3")
    assert len(store.scene.landscape.notes) == 2


def is_whole(widget):
    return widget.visibleRegion().boundingRect() == widget.rect()


def asking(change, **scene):
    return {"lesson": {"text": "Look. " * 60, "questions": [CHOICE | {"change": change}]}} | scene


TRAINING = {
    "view": "training",
    "data": {"source": "moons"},
    "training": {"steps": 5, "hidden": [4], "runs": [{"optimizer": "sgd"}] * 4},
}


@pytest.mark.parametrize(
    ("change", "scene", "key", "card"),
    [
        ("landscape.runs.4.lr = 1", {}, "lr", 3),
        ("landscape.noise = 1", {}, "noise", None),
        ("activations.rows.2.batch_norm = true", {"view": "activations"}, "normalization", 1),
        ('activations.rows.2.activation = "tanh"', {"view": "activations"}, "activation", 1),
        ('training.runs.4 = { label = "L2", l2 = 0.1 }', TRAINING, "l2", 3),
    ],
)
def test_a_prediction_brings_the_questions_control_into_sight(user, change, scene, key, card):
    page = user.open(asking(change, **scene)).page
    user.click("Choice A")
    (control,) = page.panel.findChildren(Control, "marked")
    assert control.key == key
    assert card is None or page.cards.cards[card].isAncestorOf(control)
    user.qtbot.waitUntil(lambda: is_whole(control))
    user.window.store.open(load_scene(scene))
    assert not page.panel.findChildren(Control, "marked")


@pytest.mark.parametrize(
    "change", ["", "not TOML", "view = 'loss'", "landscape.runs.9.lr = 1", "landscape.nothing = 1"]
)
def test_a_change_that_has_no_control_leaves_the_panel_as_it_was(user, change):
    page = user.open(asking(change)).page
    user.click("Choice A")
    assert not page.panel.findChildren(Control, "marked")
    assert not any(drawer.isVisible() for drawer in page.panel.findChildren(Drawer))


def test_the_next_question_starts_at_the_top_of_a_folded_panel(user):
    page = user.open("line-search", lessons()["line-search"], size=(1024, 600)).page
    user.click("Choice A")
    user.qtbot.waitUntil(lambda: page.panel.verticalScrollBar().value() > 0)
    user.click("Skip this question")
    assert page.panel.verticalScrollBar().value() == 0
    assert not any(drawer.isVisible() for drawer in page.panel.findChildren(Drawer))


def test_in_a_small_window_the_text_that_has_been_read_scrolls_away_whole(user):
    banner = user.open(asking("")).page.lesson
    assert is_whole(banner.text)
    for name in ("Choice A", "Show the answer"):
        user.click(name)
        user.qtbot.waitUntil(
            lambda: is_whole(banner.question) and banner.text.visibleRegion().isEmpty()
        )
    colours = [choice.findChild(ProseLabel).colour for choice in banner.question.choices[:2]]
    assert colours == ["danger", "good"]


def test_the_banner_asks_for_run_and_the_button_stays_where_it_was(user):
    page = user.open(asking("", **TRAINING)).page
    place = page.run_button.mapTo(page, QPoint())
    user.type(user.find("steps"), "6")
    user.wait()
    assert "Press Run" in texts_shown(page.lesson) and is_whole(page.status)
    assert page.run_button.mapTo(page, QPoint()) == place
    assert page.status.mapTo(page, page.status.rect().bottomLeft()).y() < (
        page.canvas.mapTo(page, QPoint()).y()
    )
    user.click("Run")
    user.wait()
    assert "Press Run" not in texts_shown(page.lesson) and not page.status.isVisible()


def test_the_last_lesson_says_that_the_course_has_ended(user, tmp_path):
    for name in ("1.toml", "2.toml"):
        save_scene(load_scene(asking("")), tmp_path / name)
    banner = user.open(tmp_path / "1.toml", tmp_path / "1.toml").page.lesson
    for name in ("Show the answer", "Next lesson", "Show the answer"):
        assert not banner.end.isVisible()
        user.click(name)
        user.wait()
    assert banner.end.isVisible()


def test_a_lone_question_has_no_buttons_that_lead_nowhere(user):
    banner = user.open({"lesson": {"questions": [CHOICE]}}).page.lesson
    assert not any(part.isVisible() for part in (banner.earlier, banner.count, banner.later))
    user.click("Show the answer")
    assert not banner.go_on.isVisible() and not banner.end.isVisible()


def test_a_users_edits_are_put_back_only_by_reset(user, tmp_path):
    for name in ("1.toml", "2.toml", "10.toml"):
        save_scene(load_scene(QUIZ), tmp_path / name)
    window = user.open(tmp_path / "10.toml", tmp_path / "10.toml")
    assert window.page.lesson.place.text() == "3 of 3"
    window.store.edit(["landscape"], {"steps": 5})
    user.click("Skip this question")
    assert window.store.scene.landscape.steps == 5
    user.click("Reset")
    assert window.store.scene == load_scene(QUIZ)


def test_a_lecturer_writes_questions_on_the_tab_that_is_open(user):
    window = user.open()
    window.store.show_view("activations")
    editor = LessonEditor(window, window.store)
    editor.open()
    for ask in ("Dropped?", "Which?"):
        user.click(editor.add)
        QTest.keyClicks(editor.forms[-1].ask, ask)
    form = editor.forms[-1]
    QTest.keyClicks(form.choices, "that")
    user.pick(form.answer, "A  that")
    QTest.keyClick(form.choices, Qt.Key.Key_Home)
    QTest.keyClick(form.choices, Qt.Key.Key_Return)
    QTest.keyClick(form.choices, Qt.Key.Key_Up)
    QTest.keyClicks(form.choices, "this")
    editor.tabs.setCurrentIndex(1)
    user.click(editor.remove)
    user.click(editor.keep)
    assert window.store.scene.lesson.questions == (Question("Which?", ("this", "that"), 2),)
    assert "Which?" in texts_shown(window.page.lesson)
    window.store.undo()
    assert window.store.scene.lesson.is_empty


@pytest.mark.parametrize("view", ["paths", "activations", "data", "training", "search"])
def test_the_editor_refuses_a_wrong_change_and_gives_an_example_that_works(user, view):
    window = user.open({"view": view})
    editor = LessonEditor(window, window.store)
    editor.open()
    user.click(editor.add)
    box = editor.forms[0].change
    QTest.keyClicks(box, "lr = 1.05")
    assert not editor.keep.isEnabled() and box.placeholderText() in editor.mistake.text()
    box.selectAll()
    QTest.keyClicks(box, box.placeholderText())
    assert editor.keep.isEnabled()


def test_cancelling_the_editor_says_how_to_get_the_text_back(user):
    window = user.open()
    next(each for each in window.actions() if "questions" in each.text()).trigger()
    editor = window.findChild(LessonEditor)
    QTest.keyClicks(editor.text, "A long text")
    QTest.keyClick(editor.text, Qt.Key.Key_Escape)
    assert window.store.scene.lesson.is_empty and "Redo" in window.notice.text.text()
    window.store.redo()
    assert window.store.scene.lesson.text == "A long text"


@pytest.mark.parametrize(
    "question", [{"answer": 1}, CHOICE | {"answer": 4}, CHOICE | {"answer": 0}, {"choices": "ab"}]
)
def test_a_question_that_cannot_be_answered_is_refused(question):
    with pytest.raises(BadInput, match=r"lesson\.questions\.1\.(answer|choices)"):
        load_scene({"lesson": {"questions": [question]}})


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5, or $10.",
        "$HOME/$USER",
        "5$ or 6$",
        "$",
        "$$",
        "<b>a</b> &amp;",
        r"$\frac{$",
        "$" + "{" * 40 + "a" + "}" * 40 + "$",
    ],
)
def test_ordinary_text_stays_as_it_was_typed(text):
    prose = read_prose(text)
    assert (prose.text, prose.formulas) == (text, ())


def test_a_formula_is_painted_in_the_room_that_its_line_leaves():
    prose = read_prose(r"\$ 😀 $\frac{a}{b} + c + d + e$")
    assert prose.text.startswith("$ 😀 ") and len(prose.formulas) == 1
    image = QImage(400, 60, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        Paragraph(prose, 400, 20).paint(painter, QPointF(), "black")
    right = max(x for x in range(400) for y in range(60) if image.pixel(x, y))
    assert 25 < right - prose.formulas[0][1].box(23).width() < 60


def test_a_huge_formula_is_made_to_fit():
    assert Paragraph(read_prose(r"$\rule{1pt}{99999999999em}$"), 300, 13).height < 200


def test_a_term_in_a_lesson_is_found_under_the_pointer(user):
    text = user.open({"lesson": {"text": "Saturated is a word."}}).page.lesson.text
    assert [term.name for term in text.terms_at(QPointF(20, 8))] == ["saturated"]
    assert text.terms_at(QPointF(100, 8)) == []


def test_text_that_just_fits_loses_its_scroll_bar(qtbot):
    scroller = TextScroller(label("Some words of various lengths. " * 12, wrap=True))
    qtbot.addWidget(scroller)
    scroller.show()
    for width in range(200, 300, 5):
        for height in (20, scroller.heightForWidth(width)):
            scroller.resize(width, height)
            QApplication.processEvents()
            assert scroller.verticalScrollBar().isVisible() == (height == 20)


def test_reset_spares_the_settings_of_a_lesson_that_is_not_saved_yet(user, tmp_path):
    window = user.open()
    store = window.store
    store.edit(["landscape"], {"steps": 5})
    store.edit(["lesson"], {"heading": "Mine"})
    assert not window.page.lesson.reset_button.isEnabled()
    store.saved_as(tmp_path / "mine.toml", "")
    saved = store.scene
    store.edit(["landscape"], {"steps": 9})
    user.click("Reset")
    assert store.scene == saved


def test_a_question_follows_its_run_and_the_student_keeps_their_place(user):
    window = user.open(asking("landscape.runs.2.momentum = 0.5"))
    page, store = window.page, window.store
    user.click("Choice A")
    page.cards.swap(1, 0)
    assert store.scene.lesson.questions[0].change == "landscape.runs.1.momentum = 0.5"
    user.qtbot.waitUntil(lambda: bool(page.cards.cards[0].findChildren(Control, "marked")))
    assert [control.key for control in page.panel.findChildren(Control, "marked")] == ["momentum"]
    store.edit(["landscape"], {"runs": store.scene.landscape.runs[1:]})
    assert store.scene.lesson.questions[0].change == ""
    user.click(page.lesson.reset_button)
    assert store.scene.lesson.questions[0].change == "landscape.runs.2.momentum = 0.5"
    assert page.lesson.question.is_predicted


@pytest.mark.parametrize("key", ["landscape.runs", "training.runs", "activations.rows"])
def test_a_change_edits_the_same_entries_after_they_move(key):
    scene = load_scene(asking(f"{key}.1.label = 'first'\n[{key}.3]\nlabel = 'third'"))
    table, name = key.split(".")
    entries = getattr(getattr(scene, table), name)
    moved = scene.put([table], {name: entries[::-1]})
    after = getattr(changed(moved, moved.lesson.questions[0].change), table)
    assert [x.label for x in getattr(after, name)] == ["", "third", "", "first"]


def test_the_right_choice_stays_right_when_its_line_is_cut_and_pasted(user):
    window = user.open({"lesson": {"questions": [CHOICE]}})
    editor = LessonEditor(window, window.store)
    editor.open()
    editor.tabs.setCurrentIndex(1)
    box, keys, held = editor.forms[0].choices, Qt.Key, Qt.KeyboardModifier
    QTest.keyClick(box, keys.Key_Down)
    QTest.keyClick(box, keys.Key_Down, held.ShiftModifier)
    QTest.keyClick(box, keys.Key_X, held.ControlModifier)
    QTest.keyClick(box, keys.Key_Up)
    QTest.keyClick(box, keys.Key_V, held.ControlModifier)
    (question,) = window.store.scene.lesson.questions
    assert (question.choices, question.answer) == (("that", "this", "neither"), 1)


@pytest.mark.parametrize(
    ("retyped", "answer"),
    [
        ({1: "this", 0: "that"}, 1),
        ({0: "that", 1: "this"}, 1),
        ({1: "that one"}, 2),
        ({1: "that one", 0: "that other"}, 2),
        ({0: "that other"}, 2),
    ],
)
def test_the_right_choice_follows_lines_that_are_typed_over(user, retyped, answer):
    window = user.open({"lesson": {"questions": [CHOICE]}})
    editor = LessonEditor(window, window.store)
    editor.open()
    editor.tabs.setCurrentIndex(1)
    box, keys, held = editor.forms[0].choices, Qt.Key, Qt.KeyboardModifier
    for line, text in retyped.items():
        QTest.keyClick(box, keys.Key_Home, held.ControlModifier)
        for _ in range(line):
            QTest.keyClick(box, keys.Key_Down)
        QTest.keyClick(box, keys.Key_End, held.ShiftModifier)
        QTest.keyClicks(box, text)
    assert window.store.scene.lesson.questions[0].answer == answer


def test_the_editor_opens_with_a_change_that_no_longer_fits_its_run_named(user):
    window = user.open(asking("landscape.runs.1.momentum = 0.5"))
    editor = LessonEditor(window, window.store)
    assert "Question 1" in editor.mistake.text() and "momentum" in editor.mistake.text()
