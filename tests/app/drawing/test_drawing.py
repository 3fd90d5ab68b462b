import numpy as np
import pytest
from PyQt6.QtCore import QRectF, QSize, QSizeF

from ravine.app.drawing.axes import Scale
from ravine.app.drawing.figure import fit
from ravine.app.drawing.geometry import clipped, envelope, image_of, pixels_of, simplified
from ravine.app.drawing.painter import Look
from ravine.app.drawing.raster import Raster
from ravine.app.figures.landscape.paths import PathsFigure
from ravine.core.landscape.race import race
from ravine.core.landscape.settings import Landscape

PAGE = QSize(800, 450)


def figure_of(**landscape):
    return fit(PathsFigure, race(Landscape.read(landscape)), QSizeF(PAGE), Look())


def test_a_segment_to_a_huge_point_is_cut_along_its_true_direction():
    segments = np.array([[3e90, 1e90, 10, 10], [0, 0, np.nan, 5], [200, 0, 300, 50]], float)
    np.testing.assert_allclose(clipped(segments, QRectF(0, 0, 100, 100)), [[10, 10, 100, 40]])


def test_an_image_keeps_its_rows_channels_and_opacity():
    image = image_of(np.array([[[1, 2, 3, 4]], [[5, 6, 7, 255]]]))
    assert [image.pixel(0, row) for row in (0, 1)] == [0x04010203, 0xFF050607]
    assert pixels_of(image).tolist() == [[0x04010203], [0xFF050607]]


def test_a_thinned_curve_keeps_its_spikes():
    y = np.zeros(50_000)
    y[[123, 40_000]] = 9, -7
    kept = envelope(np.column_stack([np.linspace(0, 300, len(y)), y]))
    assert len(kept) < 700 and (kept[:, 1].min(), kept[:, 1].max()) == (-7, 9)


def test_a_thinned_slope_does_not_become_a_staircase():
    x = np.linspace(0, 100, 401)
    kept = envelope(np.column_stack([x, 3 * x]))
    assert len(kept) < 210 and kept[:, 1] == pytest.approx(3 * kept[:, 0])


@pytest.mark.parametrize(
    ("scale", "labels"),
    [
        (Scale(-0.31, 0.31), ["−0.2", "0", "0.2"]),
        (Scale(0, 2, whole=True), ["0", "1", "2"]),
        (Scale(1e-9, 20, log=True), ["10⁻⁵", "1"]),
    ],
)
def test_ticks_are_round(scale, labels):
    assert [label for _, label in scale.ticks(5)] == labels


def test_a_long_history_looks_the_same_however_playback_got_there():
    figure, played = figure_of(steps=9000, noise=2), Raster()
    for position in (2500, 9000, 100, 4100):
        played.image(figure, position, PAGE, 1)
    assert played.image(figure, 6500, PAGE, 1) == Raster().image(figure, 6500, PAGE, 1)


def test_a_simplified_line_keeps_its_corners_and_its_turns_back():
    x = np.concatenate([np.arange(101.0), np.arange(99.0, 39, -1), np.full(50, 40)])
    y = np.concatenate([np.zeros(161), np.arange(1.0, 51)])
    kept = simplified(np.column_stack([x, y]), 0.4).tolist()
    assert len(kept) < 40
    assert all(corner in kept for corner in ([0, 0], [100, 0], [40, 0], [40, 50]))
