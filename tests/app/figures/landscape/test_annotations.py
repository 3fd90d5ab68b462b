from itertools import combinations

import numpy as np
import pytest

from ravine.app.drawing.colour_maps import SURFACE_COLOURS
from ravine.app.drawing.geometry import inside
from ravine.app.figures.landscape.contours import key_ticks
from ravine.core import surface
from ravine.core.landscape.levels import BANDS, Levels, levels_for
from ravine.core.landscape.settings import COLOUR_MAPS

STEP_NOTE = {"text": "Overshoots", "run": 2, "step": 24}
POINT_NOTE = {"text": "Steep here", "at": [-3, 1.8]}
NAMES = ["SGD", "Momentum", "AdaGrad", "Adam"]


def dense(points):
    """Many points on each segment of a line."""
    return np.linspace(points[:-1], points[1:], 200).reshape(-1, 2)


@pytest.mark.parametrize("view", ["paths", "grid", "3d", "loss"])
def test_a_note_appears_when_playback_gets_to_its_step(draw, view):
    picture = draw(view, landscape={"notes": [STEP_NOTE], "elevation": 80})
    assert picture.at(24).says("Overshoots") and not picture.at(23.9).says("Overshoots")
    target = picture.figure.tracks[1].points[24]
    assert picture.figure.notes[0].target == pytest.approx(target)
    assert picture.shows(picture.theme.ink, target, radius=14)  # the arrow's tip


def test_a_note_at_a_point_is_there_from_the_start_and_an_offset_places_its_text(draw):
    picture = draw("paths", landscape={"notes": [POINT_NOTE | {"offset": [0.25, -0.5]}]}).at(0)
    axes = picture.figure.plots[0][0]
    (place,) = [(x, y) for text, x, y in picture.labels() if text == "Steep here"]
    shift = 0.25 * axes.rect.width(), 0.5 * axes.rect.height()
    assert place == pytest.approx(axes.place(-3, 1.8) + shift)


def test_the_note_of_a_hidden_run_is_hidden(draw):
    runs = [{"optimizer": "sgd"}, {"optimizer": "adam", "visible": False}, {"optimizer": "adam"}]
    assert not draw("paths", landscape={"notes": [STEP_NOTE], "runs": runs}).says("Overshoots")


@pytest.mark.parametrize("view", ["paths", "loss"])
def test_labels_and_notes_cover_no_path_and_no_other_text(draw, view):
    picture = draw(view, size=(640, 360), landscape={"notes": [STEP_NOTE, POINT_NOTE]})
    figure = picture.figure
    assert [label.entry.label for label in figure.labels] == NAMES and not figure.legend.entries
    boxes = [each.box for each in (*figure.labels, *figure.notes)]
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
    for track, label in zip(figure.tracks, figure.labels, strict=True):
        line = dense(track.points)
        assert not any(inside(line, box.adjusted(1, 1, -1, -1)).any() for box in boxes)
        assert np.hypot(*(line - label.anchor).T).min() < 1


def test_a_label_appears_with_its_path_and_then_stays_still(draw):
    picture = draw("paths")
    shown = [{t for t in picture.at(at).labels() if t[0] in NAMES} for at in (0, 5, 29, 30)]
    assert not shown[0] and shown[1] and len(shown[3]) == 4
    assert shown[1] <= shown[2] <= shown[3]


def test_a_label_does_not_point_at_a_part_of_a_step_that_is_not_drawn_yet(draw):
    picture = draw("paths", landscape={"runs": [{"optimizer": "newton"}]})
    (track,), (label,) = picture.figure.tracks, picture.figure.labels
    for share in (0.2, 0.7):
        point = track.points[0] + share * (track.points[1] - track.points[0])
        assert track.position_at(point) == pytest.approx(share)
    reached = track.position_at(label.anchor)
    before, after = ([x[0] for x in picture.at(reached + gap).labels()] for gap in (-0.01, 0.01))
    assert "Newton" in after and "Newton" not in before


def test_a_label_tells_runs_of_one_optimizer_apart_and_names_divergence(draw):
    runs = [{"optimizer": "momentum", "lr": lr} for lr in (0.1, 1000)]
    first, second = (each.entry for each in draw("paths", landscape={"runs": runs}).figure.labels)
    assert (first.settings, first.warning) == ("lr 0.1", "")
    assert second.warning == "diverged at step 4"


def test_many_runs_get_a_legend(draw):
    figure = draw("paths", landscape={"runs": [{"optimizer": "sgd"}] * 12}).figure
    assert len(figure.legend.entries) == 12 and not figure.labels


def test_the_other_runs_fade_while_one_is_inspected(draw):
    picture = draw("paths", landscape={"inspect": True, "chosen": 2})
    sgd, momentum = picture.figure.tracks[:2]
    assert picture.shows(picture.theme.run(2), momentum.points[6])
    assert not picture.shows(picture.theme.run(1), sgd.points[1])


def test_each_colour_map_gives_another_picture(draw):
    assert set(COLOUR_MAPS) == set(SURFACE_COLOURS)
    pictures = [draw("paths", landscape={"colour_map": name, "runs": []}) for name in COLOUR_MAPS]
    colours = [tuple(each.colour_at(each.figure.place(5, 3))) for each in pictures]
    assert len(set(colours)) == len(COLOUR_MAPS) and np.ptp(colours[-1]) == 0


@pytest.mark.parametrize("name", ["ravine", "rosenbrock", "saddle", "1000+x^2+y^2", "-exp(x)"])
def test_the_key_has_round_numbers_beside_their_bands(name):
    f = surface(name)
    levels = levels_for(f, f.bounds)
    ticks = key_ticks(levels, 0.1)
    assert len(ticks) >= 3
    for fraction, text in ticks:
        value = float(text.replace("−", "-"))
        assert value == float(f"{value:.{3 if name.startswith('1000') else 1}e}")
        assert abs(fraction * BANDS - np.searchsorted(levels.values, value) - 0.5) <= 0.501


def test_a_log_key_has_numbers_in_its_lower_half_if_the_loss_stays_far_from_zero():
    ticks = key_ticks(Levels(6.13, 27, 6), 0.12)
    assert sum(fraction < 0.6 for fraction, _ in ticks) >= 2


@pytest.mark.slow
@pytest.mark.parametrize("view", ["paths", "grid", "loss", "basins", "stability"])
@pytest.mark.parametrize("text", [1, 2])
def test_long_notes_and_labels_are_whole(text_faults, view, text):
    runs = [{"optimizer": "adam", "label": "Adam with a rather long name"}, {"optimizer": "sgd"}]
    notes = [{"text": "A long note that has to wrap onto more lines", "run": 1, "step": 3}]
    scene = {"view": view, "landscape": {"runs": runs, "notes": notes}, "maps": {"size": 32}}
    assert text_faults(scene, preset="slide", text=text) == []


def test_a_log_key_has_no_long_number_at_its_bottom():
    ticks = key_ticks(Levels(0.3723, 20.97, 2.156), 0.06)
    assert min(ticks)[1] == "0.5"


def test_a_short_key_has_two_numbers_even_if_the_roundest_is_in_its_middle():
    levels = Levels(0.6, 1.9, 0.6)
    assert 0.4 < levels.band_fraction(1) < 0.6
    (first, _), (second, _) = key_ticks(levels, 0.6)
    assert abs(first - second) >= 0.6
