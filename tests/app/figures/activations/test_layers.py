import numpy as np
import pytest

from ravine.app.drawing.histogram import ticks_of
from ravine.app.figures.activations.layers import shown_layers
from ravine.core.activations.verdicts import Health
from ravine.core.activations.wording import headline
from ravine.core.base.histogram import Bins

EXTREMES = [
    {"std": 1e6, "activation": "relu"},
    {"std": 1e-300, "activation": "gelu"},
    {"std": 1e6, "activation": "tanh", "batch_norm": True},
    {"std": 1e-9, "activation": "selu"},
    {"initializer": "zeros", "activation": "linear"},
    {"initializer": "constant", "value": -1e6, "activation": "leaky-relu"},
]


@pytest.mark.parametrize(("view", "drawn"), [("activations", [0, 1]), ("gradients", [3, 4])])
def test_histograms_appear_layer_by_layer_from_where_the_signal_starts(draw, view, drawn):
    picture = draw(view, activations={"samples": 100})
    plots = picture.figure.rows[2].plots
    for position, expected in ((0, []), (1.9, drawn), (2, drawn), (5, [0, 1, 2, 3, 4])):
        earlier = picture.at(position)
        assert [i for i, plot in enumerate(plots) if earlier.coloured(plot).any()] == expected


def test_the_bars_have_the_mean_and_std_of_the_layer(draw):
    rows = [{"initializer": "he", "activation": "linear"}]
    picture = draw("activations", activations={"rows": rows, "layers": 2, "theory": False})
    row = picture.figure.rows[0]
    edges = row.axes.bins.edges
    for plot, layer in zip(
        row.plots, picture.figure.result.findings[0].profile.layers, strict=True
    ):
        heights = picture.coloured(plot).sum(axis=0)
        values = np.linspace(edges[0], edges[-1], len(heights))
        std = np.sqrt(np.average(values**2, weights=heights))
        assert abs(np.average(values, weights=heights) - layer.output.mean) < 0.1 * std
        assert std == pytest.approx(layer.output.std, rel=0.1)
    assert picture.says(picture.figure.result.findings[0].row.title)
    assert picture.says(picture.figure.result.describe())


def test_the_theory_line_follows_the_tops_of_the_bars(draw):
    rows = [{"initializer": "he", "activation": "linear"}]
    plain, theory = (
        draw("activations", activations={"rows": rows, "layers": 1, "theory": on})
        for on in (False, True)
    )
    plot = plain.figure.rows[0].plots[0]
    line = (plain.within(plot) != theory.within(plot)).any(axis=2)
    heights = len(line) - line.argmax(axis=0)
    bars = plain.coloured(plot).sum(axis=0)
    assert line.any() and np.corrcoef(heights * line.any(axis=0), bars)[0, 1] > 0.95


def test_the_depth_curves_pass_through_each_layers_numbers(draw):
    rows = [{"std": 0.3, "activation": "tanh", "colour": 2}]
    picture = draw("depth", activations={"rows": rows, "samples": 100})
    layers = picture.figure.result.findings[0].profile.layers
    numbers = [(a.output.std, a.gradient.std, 100 * a.saturated, 100 * a.dead) for a in layers]
    for panel, values in zip(picture.figure.panels, np.transpose(numbers), strict=True):
        assert picture.shows(picture.theme.run(2), panel.axes.place(np.arange(1, 6), values))
        assert picture.has_ticks(panel.axes)


def test_relus_zeros_leave_the_rest_of_its_histogram_tall(draw):
    picture = draw("activations")
    plot = picture.figure.rows[3].plots[0]
    top_left = plot.adjusted(0, 0.2 * plot.height(), -0.9 * plot.width(), -0.6 * plot.height())
    assert picture.coloured(top_left).mean() > 0.3


@pytest.mark.parametrize("span", [(-0.045, 0.048), (0, 9e4), (-3e-200, 1e-200), (0.49, 0.51)])
def test_a_narrow_histogram_still_has_two_labels(span):
    assert len(ticks_of(Bins.covering(*span, 56), False, 70, 9)) >= 2


def test_a_deep_network_shows_its_first_and_last_layers_in_readable_columns(draw):
    picture = draw("activations", activations={"layers": 200, "width": 10, "samples": 10})
    assert {"layer 1", "layer 200"} <= {text for text, _, _ in picture.labels()}
    assert picture.figure.rows[0].plots[0].width() > 55 and picture.says("of 200 layers shown")


def test_a_layers_numbers_appear_only_when_it_is_pointed_at(draw):
    picture = draw("activations", activations={"samples": 100})
    figure, layer = picture.figure, picture.figure.result.findings[0].profile.layers[2]
    cell, name = figure.rows[0].plots[2].center(), figure.rows[0].rect.left() + 20
    words = figure.explain(cell.x(), cell.y(), 5)
    assert "layer 3" in words and f"std {layer.output.std:.3g}" in words
    assert f"{layer.saturated:.0%} of the values are saturated" in words
    assert "near a limit" in figure.explain(name, cell.y(), 5)
    assert not picture.says("%") and not picture.says("mean")


def test_pointing_at_the_depth_plot_gives_each_rows_number(draw):
    figure = draw("depth", activations={"samples": 100}).figure
    axes = figure.panels[1].axes
    words = figure.explain(float(axes.to_x(2.2)), axes.rect.center().y(), 5)
    relu = figure.result.findings[3]
    assert "Gradient std at layer 2" in words
    assert f"{relu.title}: {relu.profile.layers[1].gradient.std:.3g}" in words


def test_a_long_tail_of_tiny_gradients_is_counted_but_does_not_stretch_the_axis(draw):
    row = draw("gradients", activations={"rows": [{"std": 1}]}).figure.rows[0]
    histograms = [layer.gradient.histogram for layer in row.row_result.profile.layers]
    assert row.axes.bins.edges[0] > min(histogram.low for histogram in histograms) + 3
    assert all(h.on(row.axes.bins).sum() + h.zeros == pytest.approx(1) for h in histograms)


def test_marked_layers_always_get_a_column():
    assert shown_layers(50, 450, [None]) == [0, 9, 19, 29, 39, 49]
    assert shown_layers(50, 450, [22, 49]) == [0, 9, 22, 29, 39, 49]


@pytest.mark.parametrize("view", ["activations", "gradients", "depth"])
@pytest.mark.parametrize("layers", [1, 200])
def test_twelve_rows_keep_their_text_whole_on_a_slide(text_faults, draw, view, layers):
    rows = [*EXTREMES, *[{"layer_norm": True}, {"label": "long " * 20, "std": 0}] * 3]
    section = {"rows": rows, "layers": layers, "width": 4, "samples": 4}
    picture = draw(view, size=(640, 360), activations=section)
    result = picture.figure.result
    for text in (1, 2):
        assert not text_faults({"view": view, "activations": section}, result, text=text)
    rows = [
        row for row in result.findings if view != "depth" or row.verdict.health is Health.FAILING
    ]
    assert all(picture.says(headline(row.verdict)) for row in rows)


@pytest.mark.parametrize("view", ["activations", "gradients", "depth"])
@pytest.mark.parametrize(
    "section",
    [
        {"rows": EXTREMES, "layers": 60, "width": 8, "samples": 8},
        {"rows": EXTREMES, "layers": 60, "width": 8, "samples": 8, "axes": "own"},
        {"rows": EXTREMES, "layers": 1, "width": 1, "samples": 1},
        {"rows": EXTREMES, "layers": 60, "width": 8, "inspector": True, "inspected_layer": 60},
        {"rows": [], "inspector": True},
    ],
)
def test_overflow_underflow_and_no_rows_are_all_drawn(draw, view, section):
    for size in ((960, 570), (370, 290)):
        picture = draw(view, size=size, activations=section)
        for shown in (picture, picture.at(picture.position / 3)):
            assert shown.coloured().any() == bool(section["rows"])


def test_the_cross_is_at_the_first_layer_that_is_out_of_range(draw):
    rows = [{"std": 1e-12, "activation": "tanh", "colour": 2}]
    picture = draw("depth", activations={"rows": rows, "samples": 100})
    axes, colour = picture.figure.panels[0].axes, picture.theme.run(2)
    # Each layer multiplies the std by 1e-11, so the fourth is the first below 1e-38.
    crossed = [picture.shows(colour, [axes.to_x(layer), axes.rect.bottom()]) for layer in (4, 5)]
    assert crossed == [True, False]
