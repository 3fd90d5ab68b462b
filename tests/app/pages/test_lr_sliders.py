from PyQt6.QtCore import Qt

RUNS = [{"optimizer": "sgd", "lr": lr} for lr in (0.002, 0.1, 0.9, 1.025)]


def open_controls(user):
    page = user.open({"landscape": {"runs": [*RUNS, {"optimizer": "adam", "lr": 1e-6}]}}).page
    user.qtbot.waitUntil(lambda: len(page.cards.cards) == 5)
    return [card.form.controls["lr"] for card in page.cards.cards]


def places(controls):
    return [control.slider.value() / control.slider.maximum() for control in controls]


def test_among_runs_of_one_optimizer_the_larger_lr_has_its_handle_further_right(user):
    *controls, adam = open_controls(user)
    assert 0 < places(controls)[0] < places(controls)[1] < places(controls)[2]
    assert places(controls)[2] < places(controls)[3] < 1
    assert 0.2 < places([adam])[0] < 0.8  # another optimizer has a scale of its own
    user.type(controls[0].field, "300")
    assert places(controls)[1] < places(controls)[2] < places(controls)[0] < 1


def test_the_same_place_on_two_sliders_gives_the_same_lr_and_moves_no_other_handle(user):
    controls = open_controls(user)[:4]
    before = places(controls)
    for control in controls[:2]:
        user.drag(control.slider, (0.9 * control.slider.width(), 10))
        control.slider.setFocus()
        user.press(Qt.Key.Key_Left)
    assert controls[0].value == controls[1].value > 1.025
    assert places(controls)[2:] == before[2:]


def test_the_plot_of_the_lr_forgets_an_edit_that_was_undone_while_it_was_folded(user):
    card = user.open().page.cards.cards[0]
    for _ in ("open", "fold"):
        user.click(card.fold)
        user.wait()
    user.type(card.form.controls["lr"].field, "0.123")
    user.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    user.click(card.fold)
    user.wait()
    assert card.section.values()["lr"] != 0.123
    assert card.plot.figure.result.run == card.section
