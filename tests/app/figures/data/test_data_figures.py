from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import QRectF


def data_of(tmp_path, x, y, method):
    np.savez(tmp_path / "a.npz", x=x, y=y)
    return {"source": str(tmp_path / "a.npz"), "preprocess": method}


def has_dots(picture, points):
    return all(picture.coloured(QRectF(x - 1, y - 1, 2, 2)).all() for x, y in points)


def test_the_rows_are_drawn_before_and_after_preprocessing(draw, tmp_path):
    x = np.random.default_rng(0).normal(5, 1, (20, 2))
    picture = draw("data", data=data_of(tmp_path, x, np.arange(20) % 2, "minmax"))
    figure = picture.figure
    for panel, stage in zip(figure.panels, (figure.stages[0], figure.stages[-1]), strict=True):
        axes, _ = figure.axes_for(panel, stage.points)
        assert has_dots(picture, axes.place(*stage.points.T)) and picture.has_ticks(axes)
    before, after = (picture.within(p) != picture.at(0).within(p) for p in figure.panels)
    assert after.any() and not before.any()
    assert picture.says("a.npz") and picture.says("training rows")
    clip = draw("data", counts=True, data=data_of(tmp_path, x, np.arange(20) % 2, "minmax"))
    assert clip.says(f" / {figure.length}")


def test_where_classes_mix_neither_hides_the_other(draw):
    picture = draw("data", data={"source": "cloud", "preprocess": "pca", "components": 1})
    figure = picture.figure
    axes, _ = figure.axes_for(figure.panels[1], figure.stages[-1].points)
    (left, y), (right, _) = axes.place(-2, 0), axes.place(2, 0)
    pixels = picture.within(QRectF(left, y - 1, right - left, 2)).astype(int)
    is_gold = pixels[..., 1] > (pixels[..., 0] + pixels[..., 2]) / 2
    assert 0.2 < is_gold.mean() < 0.8


@pytest.mark.parametrize(("method", "equal"), [("none", False), ("pca", True)])
def test_very_different_ranges_have_equal_scales_only_for_a_rotation(draw, tmp_path, method, equal):
    x = np.random.default_rng(0).uniform(0, (1, 8), (40, 2))
    picture = draw("data", data=data_of(tmp_path, x, np.arange(40) % 2, method))
    assert picture.figure.axes_for(picture.figure.panels[0], x)[1] == equal


def test_the_variance_curve_adds_up_the_components(draw, tmp_path):
    x = np.random.default_rng(0).normal(0, (3, 2, 1), (4000, 3))
    picture = draw("data", data=data_of(tmp_path, x, np.arange(4000) % 2, "pca"))
    axes = picture.figure.variance.axes
    totals = axes.place(np.arange(1, 4), 100 * np.array([9, 13, 14]) / 14)
    assert picture.shows(picture.theme.accent, totals, radius=3)
    kept = picture.figure.result.components
    assert picture.shows(picture.theme.accent, axes.place(kept, 40))


def test_images_are_drawn_as_read_and_rebuilt_from_their_components(draw, tmp_path):
    # Three quarters of the images are red, and the rest are blue.
    kinds = np.arange(40) % 4 == 0
    x = np.where(kinds[:, None, None, None], (0, 0, 255), (255, 0, 0)) * np.ones((40, 4, 4, 3))
    picture = draw("data", data=data_of(tmp_path, x.astype(np.uint8), kinds.astype(int), "pca"))
    figure = picture.figure

    def area(picture, panel, rgb):
        return (abs(picture.within(panel) - rgb).max(axis=2) < 30).mean()

    red, blue, mean = (255, 0, 0), (0, 0, 255), (191, 0, 64)
    for panel in (figure.panels[0], figure.panels[-2]):
        assert area(picture, panel, red) > area(picture, panel, blue) > 0.02
    assert area(picture, figure.mean_panel, mean) > 0.5
    assert area(picture.at(0), figure.panels[-2], mean) > 0.3


def test_points_have_the_colours_of_their_classes(draw, tmp_path):
    x = np.repeat([[0, 0], [1, 1]], 20, axis=0) + np.random.default_rng(0).normal(0, 1e-4, (40, 2))
    picture = draw("data", data=data_of(tmp_path, x, np.arange(40) // 20, "none"))
    axes, _ = picture.figure.axes_for(picture.figure.panels[0], picture.figure.stages[0].points)
    assert all(picture.shows(picture.theme.of_class(i), axes.place(i, i)) for i in (0, 1))


@pytest.mark.parametrize("shape", [(9, 3), (9, 4, 4)])
@pytest.mark.parametrize("panel", ["samples", "variance"])
def test_each_panel_can_be_shown_alone(draw, tmp_path, shape, panel):
    x = np.random.default_rng(0).normal(size=shape)
    whole = draw("data", data=data_of(tmp_path, x, np.arange(9) % 2, "pca"))
    figure = whole.figure
    alone = type(figure)(figure.result, figure.rect, replace(figure.look, panels=(panel,)))
    picture = type(whole)(alone, whole.size)
    assert picture.says("Variance") == (panel == "variance")
    assert picture.says("Before") == (panel == "samples")


@pytest.mark.parametrize("method", ["none", "minmax", "pca", "whiten"])
@pytest.mark.parametrize("shape", [(2, 1), (9, 3), (2, 1, 1), (9, 70, 3), (9, 4, 4, 3)])
@pytest.mark.parametrize("spread", [0, 1e20])
def test_tiny_constant_and_huge_data_is_drawn(draw, tmp_path, shape, spread, method):
    x = np.random.default_rng(0).normal(5, spread, shape)
    picture = draw(
        "data", size=(600, 420), data=data_of(tmp_path, x, np.arange(shape[0]) / 2, method)
    )
    assert picture.coloured().any() and picture.at(picture.position / 2).coloured().any()
