"""A new feature stays off the first screen of each tab, and that screen stays readable."""

import pytest
from PyQt6.QtGui import QRegion
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QLineEdit,
    QScrollBar,
    QWidget,
)

from ravine.app.controls.cards import RunCard

CONTROLS = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit
MOST = {"paths": 55, "activations": 48, "data": 13, "training": 47, "search": 29}  # as in 0.2.1


def test_no_tab_begins_with_more_controls_than_it_had(user):
    window, counts = user.open(), {}
    for view in MOST:
        window.store.show_view(view)
        user.wait()
        counts[view] = sum(
            isinstance(widget, CONTROLS) and not isinstance(widget, QScrollBar)
            for widget in window.findChildren(QWidget)
            if widget.isVisible() and not isinstance(widget.parent(), CONTROLS)
        )
    assert all(10 < counts[view] <= most for view, most in MOST.items()), counts


def test_after_a_prediction_half_of_the_panel_is_for_the_controls(user):
    text = "This lesson has a lot to say about it. " * 8
    question = {"ask": "Which?", "choices": ["One", "Two", "Three"], "answer": 1}
    page = user.open({"lesson": {"heading": "Long", "text": text, "questions": [question]}}).page
    last = page.lesson.question.choices[2]
    assert last.visibleRegion().boundingRect() == last.rect()
    user.click(last)
    user.wait()
    assert page.panel.height() >= page.lesson.height() - 1
    assert last.visibleRegion().boundingRect() == last.rect()


def test_long_names_that_differ_at_their_ends_look_different(user):
    runs = [{"label": "a very long name of a run " * 3 + end} for end in "AB"]
    page = user.open({"landscape": {"runs": runs}}).page
    first, second = (card.title.grab().toImage() for card in page.findChildren(RunCard))
    assert first != second


def test_the_buttons_grow_for_a_presentation(user):
    page = user.open("classic").page
    buttons = page.lesson.reset_button, page.view_buttons["grid"], page.transport.play
    before = [button.height() for button in buttons]
    page.present(True, 2)
    user.wait()
    after = [button.height() for button in buttons]
    assert all(new > 1.2 * old for new, old in zip(after, before, strict=True)), (before, after)
    page.present(False, 1)
    user.wait()
    assert [button.height() for button in buttons] == pytest.approx(before, abs=1)


def test_the_readout_grows_for_a_presentation(user):
    page = user.open("classic").page

    def inked_width(magnification):
        page.present(magnification > 1, magnification)
        user.wait()
        page.readout.say("loss 12.5")
        return QRegion(page.readout.grab().createHeuristicMask()).boundingRect().width()

    assert inked_width(2) > 1.2 * inked_width(1)
