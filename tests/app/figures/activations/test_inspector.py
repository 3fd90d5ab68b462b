import numpy as np
import pytest
from PyQt6.QtCore import QRectF

from ravine.app.drawing.typesetting import typeset
from ravine.app.figures.activations.formulas import formula_of
from ravine.core.network.model.initializers import INITIALIZERS, Glorot, He, Normal


def inspect(draw, layer=1, **row):
    section = {"rows": [row], "samples": 200, "inspector": True, "inspected_layer": layer}
    return draw("activations", activations=section)


@pytest.mark.parametrize("name", INITIALIZERS.names)
def test_every_initializer_has_a_formula_that_can_be_typeset(name):
    for latex in filter(None, formula_of(INITIALIZERS[name](gain=1e-7), 3, 5)):
        assert typeset(latex).box(14).width() > 10


def test_a_formula_has_the_numbers_of_its_layer():
    assert formula_of(He(), 50, 7)[1] == r"\sigma = \sqrt{2/50} = 0.2"
    assert formula_of(Glorot(gain=3), 150, 50)[1] == r"\sigma = 3 \cdot \sqrt{2/(150 + 50)} = 0.3"
    assert formula_of(Normal(2e-9), 5, 5)[1] == r"\sigma = {(2 \cdot 10^{-9})}"


@pytest.mark.parametrize(
    ("weights", "identical"),
    [
        ({"initializer": "constant"}, True),
        ({"initializer": "xavier"}, False),
        ({"initializer": "normal", "std": 0.001}, False),
    ],
)
def test_identical_units_make_identical_lines(draw, weights, identical):
    picture = inspect(draw, **weights, activation="tanh")
    plot = picture.figure.inspector.picture
    pixels = picture.within(plot.adjusted(1, 1, -1, -1))
    first, last = pixels[2], pixels[-3]
    assert np.ptp(first, axis=0).max() > 10
    assert (abs(first - last).max() < 3) == identical
    assert picture.says("all identical") == identical


def test_the_activations_curve_is_drawn_under_the_histogram_of_its_inputs(draw):
    picture = inspect(draw, initializer="he", activation="relu")
    inspector = picture.figure.inspector
    plot = inspector.curve_plot
    corners = [plot.bottomLeft(), plot.topRight(), (plot.bottomLeft() + plot.bottomRight()) / 2]
    assert picture.shows(picture.theme.ink, [(p.x(), p.y()) for p in corners], radius=2)
    top = inspector.inputs.top() + 22
    heights = picture.coloured(QRectF(plot.left(), top, plot.width(), plot.top() - top - 7)).sum(0)
    assert abs(np.average(np.linspace(-1, 1, len(heights)), weights=heights)) < 0.03
    assert picture.says("Into ReLU") and picture.says("std 1.4")


def test_the_first_layer_of_a_residual_network_has_no_activation(draw):
    assert inspect(draw, residual="pre").says("only linear")
    assert inspect(draw, 2, residual="pre").says("Into sigmoid")


def test_a_layer_that_is_gone_gives_way_to_the_last(draw):
    assert inspect(draw, 99).says("Layer 5 of")


@pytest.mark.parametrize("panels", ["inspector", "histograms,inspector"])
def test_the_inspector_can_be_exported_with_whole_text(text_faults, panels):
    scene = {"view": "activations", "activations": {"samples": 20}}
    for preset in ("slide", "column"):
        assert not text_faults(scene, preset=preset, panels=panels)
