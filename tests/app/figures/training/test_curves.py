from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import QRectF

from ravine.app import render
from ravine.app.drawing.painter import Painter
from ravine.app.figures.training.overview import TrainingFigure
from ravine.app.figures.training.quantities import TITLES, diagnostic_scale, plotted, score_scale
from ravine.core.base.endings import Cause, Ending
from ravine.core.network.comparison import compare
from ravine.core.network.training.diagnostics import DIAGNOSTICS
from ravine.core.network.training.history import Checkpoint, History
from ravine.core.scene import Scene

SGD = {"optimizer": "sgd", "lr": 0.4, "warmup": 5}
SLIDE = 640, 360


def scene(runs=(SGD,), **training):
    small = {"hidden": [6], "steps": 20, "runs": list(runs)} | training
    return Scene.read({"view": "training", "data": {"source": "spirals"}, "training": small})


def trained(**training):
    loaded = scene(**training)
    return compare(loaded.data, loaded.training)


def with_history(history, **training):
    result = trained()
    settings = result.training.edit(**training)
    return replace(result, training=settings, histories=dict.fromkeys(result.histories, history))


def test_the_accuracy_axis_separates_91_from_93():
    steps = np.array([0, 50, 100])
    scale = score_scale([(steps, np.array([10, last - 1, last])) for last in (91, 93)], 100)
    assert 0 < scale.fraction(90) < scale.fraction(91) + 0.25 < scale.fraction(93) < 1


def test_the_figure_says_when_early_steps_are_below_the_axis(draw):
    def picture(*scores):
        points = tuple(Checkpoint(5 * i, 1, score, 1, score) for i, score in enumerate(scores))
        return draw(TrainingFigure, with_history(History(points)))

    assert picture(0.1, 0.9, 0.91, 0.92, 0.93).says("early steps are off the scale")
    assert not picture(0.91, 0.91, 0.91, 0.92, 0.93).says("off the scale")


@pytest.mark.parametrize("cause", [Cause.STOPPED, Cause.DIVERGED])
def test_a_run_that_ended_early_shows_no_score_as_final(draw, cause):
    points = tuple(Checkpoint(step, 1, 0.8, 1, 0.734, sample=100) for step in (0, 5, 10))
    ending = Ending(cause, 10)
    picture = draw(TrainingFigure, with_history(History(points, ending)))
    assert picture.says(ending.brief) and not picture.says("73")
    assert picture.at(5).says("≈73%")
    told = picture.figure.explain(*picture.figure.curves[1].axes.place(10, 73.4), 10)
    assert told == "SGD at step 10: test 73.4%, training 80.0% (on a sample of 100 rows)"


@pytest.mark.parametrize("plot", TITLES)
def test_each_diagnostic_is_drawn_in_place_of_the_accuracy(draw, plot):
    picture = draw(TrainingFigure, trained(plot=plot))
    axes, history = picture.figure.curves[1].axes, picture.figure.chosen.history
    points = axes.place(*history.series(plot.replace("-", "_")))
    assert picture.shows(picture.theme.run(1), points[:-1])
    assert picture.says(TITLES[plot]) and not picture.says("Accuracy")
    assert picture.says("2/lr") == (plot == "sharpness")
    if plot == "sharpness":
        x, y = axes.place(9, 2 / SGD["lr"])
        assert picture.coloured(QRectF(x, y - 1, 100, 2)).any(axis=0).mean() > 0.3


@pytest.mark.parametrize(
    ("run", "name", "limit"),
    [
        ({"optimizer": "sgd"}, "2/lr", 20),
        ({"optimizer": "momentum", "momentum": 0.5}, "stability limit", 30),
        ({"optimizer": "nesterov", "momentum": 0.5}, "stability limit", 15),
    ],
)
def test_sharpness_has_each_runs_own_limit_and_none_for_adam(run, name, limit):
    adam = {"optimizer": "adam"}
    quantity = plotted(trained(plot="sharpness", runs=[run | {"lr": 0.1}, adam]))
    assert quantity.line_names == ("", name)
    assert quantity.dashed[0].mean[-1] == pytest.approx(limit)
    assert not len(quantity.dashed[1].mean)
    assert not plotted(trained(plot="sharpness", runs=[adam])).line_names


def test_a_spike_of_one_step_in_100000_shows_and_can_be_pointed_at(draw):
    table = np.ones((100_001, len(DIAGNOSTICS)))
    table[61_234] = 500
    points = tuple(Checkpoint(step, 1, 0.5, 1, 0.5) for step in (0, 100_000))
    history = History(points, diagnostics=table)
    picture = draw(TrainingFigure, with_history(history, steps=100_000, plot="grad-norm"))
    peak = picture.figure.curves[1].axes.place(61_234, 500)
    assert picture.shows(picture.theme.run(1), peak, 3)
    assert picture.figure.explain(*peak, picture.position) == "SGD at step 61,234: 500"


def test_the_band_spans_the_seeds_and_the_figure_says_what_it_shows(draw):
    def level(loss):
        return History(tuple(Checkpoint(step, 0.01, 1, loss, 0.5) for step in (0, 10, 20)))

    result = trained(seeds=3)
    result = replace(
        result, histories=dict(zip(result.histories, map(level, (1, 1.1, 1.8)), strict=True))
    )
    picture = draw(TrainingFigure, result, SLIDE)
    axes = picture.figure.curves[0].axes
    assert picture.shows(picture.theme.run(1), axes.place(8, 1.3))
    tinted = [np.ptp(picture.colour_at(axes.place(8, y))) > 20 for y in (0.93, 1.07, 1.73, 1.87)]
    assert tinted == [False, True, True, False]
    assert picture.says("3 seeds") and picture.says("lowest to") and picture.says("SGD (seed 0)")
    assert "1.3 (from 1 to 1.8)" in picture.figure.explain(*axes.place(10, 1.3), picture.position)


def test_a_diverged_seed_is_counted_and_named_and_its_run_shows_no_score(draw):
    points = tuple(Checkpoint(step, 1, 0.8, 1, 0.734) for step in (0, 10, 20))
    histories = History(points), History(points[:2], Ending(Cause.DIVERGED, 12)), History(points)
    result = trained(seeds=3)
    result = replace(result, histories=dict(zip(result.histories, histories, strict=True)))
    picture = draw(TrainingFigure, result, SLIDE)
    assert picture.says("1/3 diverged") and picture.says("seed 1 diverged at step 12")
    assert picture.says("single seed") and not picture.says("73.4")


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 5, 32])
def test_no_text_is_cut_when_seeds_diverge(text_faults, count):
    runs = [SGD | {"lr": 0.1 * 1.5**index} for index in range(count)]
    for options in ({}, {"text": 2}, {"preset": "column"}, {"panels": "loss,layers"}):
        assert text_faults(scene(runs, seeds=4, loss="squared"), **options) == [], options


def test_a_blow_up_does_not_flatten_the_other_diagnostics():
    scale = diagnostic_scale([np.array([1, 2.0])], [np.array([1, 1e30, np.inf])], log=True)
    assert scale.low < 1 < 2 < scale.high < 1e4


def test_runs_are_named_on_their_curves_where_there_is_room(draw):
    picture = draw(TrainingFigure, trained(), SLIDE)
    axes, last = picture.figure.curves[1].axes, picture.figure.chosen.history.last
    end = axes.place(20, 100 * last.test_accuracy)
    assert any(text == "SGD" and np.hypot(*(end - at)) < 20 for text, *at in picture.labels())
    assert not picture.figure.legend.entries


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 5, 32])
@pytest.mark.parametrize("label", ["", "a run with a rather long name of its own"])
def test_no_text_is_cut_with_any_number_of_runs(text_faults, count, label):
    runs = [SGD | {"label": label, "lr": 0.01 * 3**index} for index in range(count)]
    for options in (
        {},
        {"text": 2},
        {"preset": "column"},
        {"panels": "accuracy"},
        {"panels": "boundary"},
        {"panels": "loss,layers"},
    ):
        assert text_faults(scene(runs), **options) == [], options


def test_a_curve_stays_on_its_sample_and_its_last_dot_is_on_all_the_rows(draw):
    *earlier, end = (Checkpoint(step, 1, 0.7, 1, 0.7, sample=10) for step in (0, 10, 20))
    last = Checkpoint(20, 2, 0.9, 2, 0.9, on_sample=end)
    picture = draw(TrainingFigure, with_history(History((*earlier, last))))
    colour = picture.theme.run(1)
    for panel, on_sample, on_all in zip(picture.figure.curves, (1, 70), (2, 90), strict=True):
        assert picture.shows(colour, panel.axes.place([15, 19, 20], [on_sample] * 2 + [on_all]))
        assert not picture.shows(colour, panel.axes.place(15, (on_sample + on_all) / 2))
    assert picture.says("90.0%") and picture.says("scored on 10 rows")
    assert not draw(TrainingFigure, trained()).says("scored on")


def test_in_print_each_score_has_its_runs_marker_beside_it(monkeypatch, text_faults):
    markers, labels = [], []
    real_text = Painter.text

    def text(painter, x, y, words, *arguments, **options):
        if isinstance(words, tuple) and words[0].endswith("%"):
            labels.append((x, y, arguments[0]))
        return real_text(painter, x, y, words, *arguments, **options)

    def marker(painter, x, y, colour, radius=5):
        markers.append((x, y, painter.theme.run(colour)))

    monkeypatch.setattr(Painter, "text", text)
    monkeypatch.setattr(Painter, "run_marker", marker)
    runs = [{"optimizer": name} for name in ("sgd", "momentum", "adagrad", "adam")]
    assert text_faults(scene(runs), preset="column", style="print") == []
    assert len(labels) >= len(runs)
    for x, y, ink in labels:
        assert any(0 < x - m[0] < 10 and abs(y - m[1]) < 1 and m[2] == ink for m in markers)


def test_an_export_gives_the_settings_of_a_run_that_has_its_own_name(qapp, tmp_path):
    runs = [{"optimizer": "sgd", "lr": 0.005, "label": "slow"}, {"optimizer": "adam"}]
    file = render(scene(runs), tmp_path / "curves.svg", preset="page")
    assert "slow: SGD, lr 0.005" in file.read_text("utf-8")
