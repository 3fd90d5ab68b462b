import numpy as np
from PyQt6.QtCore import QRectF, QSize

from ravine.app.drawing.raster import Raster

SGD = {"optimizer": "sgd", "lr": 0.02, "colour": 2}
BOWL = {"surface": "x^2+y^2", "start": [-4, 3], "steps": 30}


def test_starts_have_one_colour_for_each_minimum(draw):
    wells = {"surface": "(x^2-1)^2+y^2", "bounds": [-2, 2, -2, 2], "start": [1.5, 1.5]}
    picture = draw("basins", landscape=wells | {"steps": 300, "runs": [SGD]}, maps={"size": 32})
    axes = picture.figure.plots[0][0]

    def hue(x, y):
        left, top = axes.place(x, y)
        rgb = np.median(picture.within(QRectF(left, top, 9, 9)), axis=(0, 1))
        return (rgb - rgb.mean()) / np.linalg.norm(rgb - rgb.mean())

    assert hue(-1.5, -1) @ hue(-0.5, 1.2) > 0.95 and hue(1.5, -1) @ hue(0.5, 1.2) > 0.95
    assert hue(-1.5, -1) @ hue(1.5, -1) < 0.8
    assert picture.says("(−1, 0)") and picture.says("50%") and picture.has_ticks(axes)
    path = picture.figure.result.results[0].path
    assert picture.shows(picture.theme.run(2), axes.place(*path.points[5:20].T))


def test_the_stability_curve_has_the_final_loss_of_each_lr(draw):
    maps = {"size": 64, "y_axis": "none", "x_range": [0.001, 0.1]}
    picture = draw("stability", landscape=BOWL | {"runs": [SGD]}, maps=maps)
    axes, rates = picture.figure.map_axes, np.array([0.003, 0.01, 0.05])
    assert picture.shows(picture.theme.run(2), axes.place(rates, 25 * (1 - 2 * rates) ** 60))
    assert picture.has_ticks(axes)


def test_a_stability_cell_has_the_colour_that_the_colour_bar_gives_its_loss(draw):
    maps = {"size": 32, "x_range": [0.01, 10], "y_range": [0, 0.9]}
    run = {"optimizer": "momentum", "lr": 0.03, "momentum": 0.8, "colour": 2}
    picture = draw("stability", landscape=BOWL | {"runs": [run]}, maps=maps)
    figure, found = picture.figure, picture.figure.result.map
    axes, plot = figure.map_axes, figure.map_axes.rect
    for i, j in ((3, 3), (10, 5), (15, 20)):
        cell = picture.colour_at(axes.place(found.axes["lr"][i], found.axes["momentum"][j]))
        y = plot.bottom() - plot.height() * figure.losses.scale.fraction(found.loss[i, j])
        beside = QRectF(plot.right() + 3, y - 1, 30, 2)
        assert np.ptp(cell) > 40 and abs(picture.within(beside) - cell).max(axis=2).min() < 8
    assert picture.shows(picture.theme.run(2), axes.place(0.03, 0.8))  # the run's own setting
    assert picture.shows(picture.theme.ink, axes.place(1.5, 0.5), radius=6)  # lr = 1 + momentum
    assert picture.says("diverged")


def test_the_stability_curve_follows_a_change_of_its_runs_colour(draw):
    maps, size, raster = {"size": 32, "y_axis": "none"}, QSize(960, 570), Raster()
    for colour in (2, 3):
        runs = [SGD | {"colour": colour}]
        figure = draw("stability", landscape=BOWL | {"runs": runs}, maps=maps).figure
        assert raster.image(figure, 30, size, 1) == Raster().image(figure, 30, size, 1)
