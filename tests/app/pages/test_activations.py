import pytest
from PyQt6.QtCore import QPointF, Qt

from ravine.core.settings.colour import shade_of

SMALL = {"view": "activations", "activations": {"samples": 100}}


@pytest.fixture
def page(user):
    return user.open(SMALL).page


def stds(page, row):
    return [layer.output.std for layer in page.result.findings[row].profile.layers]


def test_dragging_a_std_changes_its_row_before_the_release_and_is_one_undo(user, page):
    before, other = stds(page, 0), stds(page, 1)
    slider = user.find("std slider", page.cards.cards[0])
    y = slider.height() / 2
    user.drag(slider, QPointF(0.7 * slider.width(), y), QPointF(20, y), release=False)
    user.wait()
    assert stds(page, 0)[0] < before[0] / 10
    assert stds(page, 1) == other
    user.mouse(slider, "release", QPointF(20, y))
    page.store.undo()
    user.wait()
    assert stds(page, 0) == before


def test_a_row_can_be_added_edited_and_hidden(user, page):
    user.click(page.add_button)
    user.wait()
    card = page.cards.cards[4]
    user.pick(user.find("initializer", card), "orthogonal")
    user.pick(user.find("activation", card), "tanh")
    user.type(user.find("gain", card), "1,5")
    user.click(card.fold)
    user.wait()
    user.pick(user.find("norm", card), "batch norm")
    user.click(page.cards.cards[0].shown)
    user.wait()
    assert [finding.number for finding in page.result.findings] == [2, 3, 4, 5]
    assert card.title.text() == "orthogonal, gain 1.5, tanh, batch norm"


def test_the_gradients_button_brings_the_backward_pass(user, page):
    user.click(page.view_buttons["gradients"])
    user.wait()
    assert page.canvas.figure.backward
    assert page.result.findings[0].profile.layers[0].gradient.histogram


def test_too_large_a_network_is_refused_and_the_figure_stays(user, page):
    result = page.result
    page.store.edit(("activations",), {"layers": 200, "width": 4096})
    user.wait()
    assert "the limit is 4 GB" in page.problem.text()
    assert page.result is result


def test_the_data_tabs_rows_can_be_the_input(user):
    page = user.open(SMALL | {"data": {"source": "moons"}}).page
    user.pick(user.find("input"), "data")
    user.wait()
    assert page.result.describe().startswith("100 rows of moons")


def test_the_arrow_keys_step_through_the_layers(user, page):
    user.press(Qt.Key.Key_End)
    user.press(Qt.Key.Key_Left)
    assert page.playback.position == 4


def test_a_new_row_gets_a_shade_of_the_row_with_its_activation(user, page):
    user.click(page.add_button)
    *_, relu, added = page.store.scene.activations.rows
    assert added.colour == shade_of(relu.colour, 1)


def test_a_cards_groups_hold_the_gain_the_norm_and_the_residual_blocks(user, page):
    card = page.cards.cards[3]
    user.click(card.fold)
    user.wait()
    user.type(user.find("gain", card), "2")
    user.pick(user.find("norm", card), "layer norm")
    user.pick(user.find("residual", card), "pre")
    user.type(user.find("branch scale", card), "0.5")
    row = page.store.scene.activations.rows[3]
    assert (row.values()["gain"], row.layer_norm, row.residual) == (2, True, "pre")
    assert row.branch_scale == 0.5


def test_a_click_on_a_histogram_inspects_it_until_the_inspector_is_closed(user, page):
    assert page.canvas.figure.inspector is None and not page.close_button.isVisible()
    assert page.hint.isVisible() and "Click a histogram" in page.hint.text
    user.click(page.cards.cards[0].shown)
    user.wait()
    cell = page.canvas.figure.rows[1].plots[3].center() * page.canvas.magnification
    user.click(page.canvas.viewport(), cell)
    user.wait()
    section, inspector = page.store.scene.activations, page.canvas.figure.inspector
    assert (section.inspector, section.inspected_row, section.inspected_layer) == (True, 3, 4)
    assert (inspector.row.number, inspector.layer) == (3, 3)
    user.click(page.close_button)
    user.wait()
    assert page.canvas.figure.inspector is None


def test_train_these_trains_a_run_for_each_visible_row(user, training_on_threads):
    page = user.open(SMALL | {"data": {"source": "moons"}, "training": {"steps": 5}}).page
    user.click(page.cards.cards[1].shown)
    user.click(page.train_button)
    user.wait()
    scene = page.store.scene
    assert (scene.view, scene.training.hidden) == ("training", (100,) * 5)
    runs = [(run.initializer.name, run.activation, run.colour) for run in scene.training.runs]
    rows = [(row.initializer.name, row.activation, row.colour) for row in scene.activations.rows]
    assert runs == [rows[0], *rows[2:]]
    assert scene.training.runs[0].values()["std"] == 1
    assert user.window.page.work.complete and not user.window.page.stale


def test_a_card_follows_the_model_when_its_row_stays_the_same(user):
    rows = [{"initializer": "he", "activation": "relu"}]
    page = user.open({"view": "activations", "activations": {"model": "gone", "rows": rows}}).page
    (card,) = page.cards.cards
    user.pick(page.picker.model, "Ravine's own layers")
    assert card.choices["activation"].isVisible() and card.title.text() == "he, ReLU"
    user.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert not card.choices["activation"].isVisible() and card.title.text() == "he"
