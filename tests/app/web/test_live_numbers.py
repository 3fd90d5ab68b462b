"""The page computes what the app computes."""

import csv
import io

import numpy as np
import pytest

from ravine.app.export.options import Options
from ravine.app.export.web.live import live_viewer
from ravine.app.export.web.page import page_html
from ravine.core.accelerate.javascript import runs_in_browser
from ravine.core.base.files import write_table
from ravine.core.landscape.race import race
from ravine.core.optimizers import OPTIMIZERS
from ravine.core.optimizers.schedules import SCHEDULES
from ravine.core.scene.changes import changed
from ravine.core.scene.file import load_scene
from ravine.core.settings.catalog import Chosen
from ravine.core.symbolic.expression import Graph
from ravine.core.symbolic.javascript import function
from ravine.core.symbolic.operations import OPERATIONS

TRACEABLE = [kind.name for kind in OPTIMIZERS if runs_in_browser(Chosen.of(kind()))]


@pytest.fixture
def open_race(visit, tmp_path):
    def open_race(**landscape):
        file = tmp_path / "race.html"
        file.write_text(page_html([load_scene({"landscape": landscape})], Options()), "utf-8")
        return visit(file, reduced_motion="reduce")

    return open_race


def race_of(landscape):
    """By the plain route, which calls each rule and does not trace it."""
    return race(load_scene({"landscape": landscape}).landscape)


def assert_shows(page, **landscape):
    expected = race_of(landscape)
    header, *rows = expected.rows()
    shown_header, *shown = csv.reader(io.StringIO(page.evaluate("ravine.csv()")))
    assert shown_header == list(header)
    assert [(r[0], r[1], r[5]) for r in shown] == [(r[0], str(r[1]), str(r[5])) for r in rows]
    numbers = np.array([row[2:5] for row in shown], float)
    np.testing.assert_allclose(numbers, np.array([row[2:5] for row in rows]), 1e-9, 1e-11)
    outcomes = [text for text in page.locator(".race-outcome").all_inner_texts() if text]
    for outcome, result in zip(outcomes, expected.results, strict=True):
        path = result.path
        has_verdict = path.failure or path.converged_at is not None
        assert outcome.startswith(str(path.verdict) if has_verdict else "final loss"), result.label


def test_every_operation_agrees_with_numpy(visit):
    page, graph = visit("about:blank"), Graph()
    inputs = [graph.x, graph.y, graph.variable("z")]
    values = [-2.5, -1.0, -0.3, 0.0, 0.4, 1.0, 3.0, 800.0]
    points = [[a, b, 7.0] for a in values for b in values]
    for name, operation in OPERATIONS.items():
        count = {"where": 3, "ratio": 2}.get(name, getattr(operation.on_arrays, "nin", 1))
        source = function(inputs, graph.apply(name, *inputs[:count]))
        found = page.evaluate(f"(points) => points.map((p) => +({source})(...p))", points)
        with np.errstate(all="ignore"):
            expected = operation.on_arrays(*np.transpose(points)[:count])
        np.testing.assert_allclose(found, expected.astype(float), 1e-14, err_msg=name)


@pytest.mark.parametrize("surface", ["ravine", "himmelblau", "two-wells", "logistic", "|x|+e^y"])
def test_every_traceable_optimizer_follows_a_moved_start(open_race, surface):
    assert len(TRACEABLE) >= 16
    scene = {"surface": surface, "steps": 40}
    scene["runs"] = [{"optimizer": name, "lr": 0.01} for name in TRACEABLE]
    page = open_race(**scene)
    assert_shows(page, **scene)
    page.evaluate("ravine.set({start: [1.25, -0.75]})")
    assert_shows(page, **scene, start=[1.25, -0.75])


def test_schedules_clipping_noise_and_batches_follow_their_controls(open_race):
    runs = [{"optimizer": "Adam", "lr": 0.2, "schedule": name} for name in SCHEDULES]
    runs += [{"optimizer": "Rprop", "warmup": 7}, {"lr": 0.1, "clip": 0.5, "warmup": 3}]
    scene = {"surface": "line-fit", "seed": 5, "runs": runs}
    page = open_race(**scene, noise=0.3)
    assert_shows(page, **scene, noise=0.3)
    for change in ({"steps": 1000, "noise": 2, "batch_size": 16}, {"steps": 0, "batch_size": 24}):
        page.evaluate("(change) => ravine.set(change)", change)
        assert_shows(page, **scene | {"noise": 2} | change)


def test_the_csv_is_the_command_lines_to_the_byte(open_race, tmp_path):
    runs = [{"lr": 0.5, "label": '=a,"b"'}, {"optimizer": "Momentum"}, {"optimizer": "BFGS"}]
    scene = {"steps": 400, "runs": runs, "paths": [{"label": "given", "points": [[1, 2], [0, 0]]}]}
    page = open_race(**scene)
    runs[1] |= {"lr": 5.0, "momentum": 0.5}
    page.evaluate("ravine.set({run: 2, lr: 5, momentum: 0.5})")
    write_table(tmp_path / "race.csv", race_of(scene).rows())
    assert page.evaluate("ravine.csv()") == (tmp_path / "race.csv").read_bytes().decode()


@pytest.mark.parametrize(
    ("surface", "start", "lr", "outcome"),
    [
        ("ravine", [-7, 2], 3, "diverged at step 17"),
        ("ravine", [-7, 2], 1.05, "unstable"),
        ("ravine", [-0.2, 2], 0.9, "converged"),
        ("rastrigin", [5.1, 3.1], 0.001, "converged"),
        ("log(x) + y^2", [1, 1], 0.6, "f undefined"),
        ("log(x) + y^2", [-1, 1], 0.6, "f undefined at step 0"),
        ("1/x + y^2", [0, 1], 0.1, "f undefined at step 0"),
        ("cbrt(x) + y^2", [0, 1], 0.1, "slope undefined"),
        ("exp(x^2) - exp(y^2)", [2, 2], 1, "diverged"),
    ],
)
def test_a_run_ends_as_in_the_app(open_race, surface, start, lr, outcome):
    page = open_race(surface=surface, start=[1, 1], steps=30, runs=[{"lr": 0.001}])
    page.evaluate("(change) => ravine.set(change)", {"start": start, "run": 1, "lr": lr})
    assert page.locator(".race-outcome").inner_text().startswith(outcome)
    assert_shows(page, surface=surface, start=start, steps=30, runs=[{"lr": lr}])


def test_newton_stops_where_its_hessian_is_singular(open_race):
    scene = {"surface": "x^3 + y^2", "runs": [{"optimizer": "Newton"}]}
    page = open_race(**scene, start=[1, 1])
    page.evaluate("ravine.set({start: [0, 1]})")
    assert page.locator(".race-outcome").inner_text() == "singular Hessian at step 1"
    assert_shows(page, **scene, start=[0, 1])


def test_a_refused_change_changes_nothing(open_race):
    page = open_race()
    for change, message in [
        ("{start: [0, 1], run: 1, lr: -1}", "lr must be a finite number, at least 0"),
        ("{run: 2, lr: 0.2, momentum: NaN}", "momentum must be"),
        ("{run: 9, lr: 1}", "no run 9"),
        ("{start: [1e13, 0]}", "two numbers"),
        ("{start: [1, '2']}", "two numbers"),
        ("{steps: 1001}", "at most 1,000"),
        ("{run: 1, constructor: 1}", "constructor cannot be changed"),
    ]:
        with pytest.raises(Exception, match=message):
            page.evaluate(f"ravine.set({change})")
    assert_shows(page)


def test_the_code_holds_none_of_the_users_text():
    runs = [{"label": "marmalade"}]
    scene = load_scene({"landscape": {"surface": "theta^2 + phi^2", "runs": runs}})
    viewer = live_viewer(scene, Options())
    assert "marmalade" in str(viewer.data)
    assert not any(text in viewer.code for text in ("marmalade", "theta", "θ", '"', "'", "`"))


def test_a_race_without_a_traceable_run_is_not_live():
    scene = load_scene({"landscape": {"runs": [{"optimizer": "BFGS"}]}})
    assert live_viewer(scene, Options()) is None


@pytest.mark.parametrize(
    ("change", "is_live"),
    [
        ("landscape = { start = [1, 1], noise = 0.1, steps = 500 }", True),
        ("landscape.runs.2 = { lr = 0.01, momentum = 0.5, visible = false }", True),
        ("landscape.rotation = 45", True),
        ("landscape.rotation = 40", False),
        ("landscape.steps = 2000", False),
        ('landscape.runs.2.schedule = "cosine"', False),
        ('landscape.runs.1.optimizer = "adam"', False),
        ('landscape.surface = "x^2 + 10y^2"', False),
        ('view = "3d"', False),
    ],
)
def test_a_race_is_live_only_if_its_controls_can_do_what_a_question_asks(qapp, change, is_live):
    scene = load_scene({"landscape": {"surface": "quadratic"}})
    assert bool(live_viewer(scene, Options(), [changed(scene, change)])) == is_live
