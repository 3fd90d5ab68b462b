import base64
import copy
import tomllib
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ravine.core import BadInput
from ravine.core.plugins.loading import load_plugin, unload_plugins
from ravine.core.scene import Scene
from ravine.core.scene.file import (
    SEARCHED_BYTES,
    load_scene,
    open_scene,
    parse_scene,
    save_scene,
    scene_bytes,
    stamp,
)
from ravine.core.scene.lessons import lessons


def test_an_empty_file_is_the_classic_race():
    assert parse_scene(b"") == Scene()
    runs = [(run.optimizer.name, run.values()["lr"]) for run in Scene().landscape.runs]
    assert runs == [("SGD", 0.95), ("Momentum", 0.1), ("AdaGrad", 1.5), ("Adam", 0.3)]


def test_start_bounds_and_runs_come_from_the_surface_but_a_runs_settings_from_its_class():
    landscape = load_scene({"landscape": {"surface": "rosenbrock"}}).landscape
    kind = landscape.surface.kind
    assert (landscape.start, landscape.bounds, landscape.steps) == (kind.start, kind.bounds, 30)
    assert landscape.runs[0].values()["lr"] < 0.01
    run = load_scene({"landscape": {"runs": [{"optimizer": "adam"}]}}).landscape.runs[0]
    assert run.values()["lr"] == 0.001


def test_case_a_bom_and_windows_line_ends_change_nothing():
    plain = 'view = "grid"\n[landscape]\nsurface = "beale"\n[[landscape.runs]]\noptimizer = "sgd"\n'
    assert parse_scene(plain.upper().replace("\n", "\r\n").encode("utf-8-sig")) == parse_scene(
        plain.encode()
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[landscape]\nstpes = 3", ["landscape", "stpes", "Did you mean 'steps'"]),
        ("[landscape]\nsteps = 100001", ["landscape.steps", "100,000"]),
        ("[landscape]\nsteps = 2.5", ["landscape.steps", "whole"]),
        ("[landscape]\nsteps = true", ["landscape.steps", "not true"]),
        ("[landscape]\nstart = [1]", ["landscape.start", "[x, y]"]),
        ("[landscape]\nstart = [nan, 1]", ["landscape.start", "finite"]),
        ("[landscape]\nbounds = [1, 1, 0, 1]", ["landscape.bounds"]),
        ("[landscape]\nsurface = 'rosenbrok'", ["landscape.surface", "'rosenbrock'"]),
        ("[landscape]\nsurface = 3", ["landscape.surface", "in quotes"]),
        ("[[landscape.runs]]\noptimizer = 'adm'", ["runs.1.optimizer", "'Adam'", "--plugin"]),
        ("[[landscape.runs]]\nlr = -1", ["runs.1.lr", "at least 0"]),
        ("[[landscape.runs]]\nlr = '0.1'", ["runs.1.lr", "number"]),
        ("[[landscape.runs]]\nmomentum = 0.9", ["runs.1", "momentum"]),
        ("[landscape.runs]\nlr = 1", ["landscape.runs", "double brackets"]),
        ("[[landscape.runs]]\n" * 33, ["landscape.runs", "32"]),
        ("landscape = 3", ["landscape", "table"]),
        ("view = 'path'", ["view", "'paths'"]),
        ("view = 'grid'\nVIEW = 'loss'", ["twice"]),
        ("version = 2", ["version", "newer"]),
        ("steps = = 3", ["TOML", "line 1"]),
        ("a = " + "[" * 5000, ["nest"]),
        ("#" * 1_000_001, ["1 MB"]),
    ],
    ids=range(22),
)
def test_a_bad_scene_gets_one_line_that_names_the_cause(text, words):
    with pytest.raises(BadInput) as refusal:
        parse_scene(text.encode())
    assert all(word in str(refusal.value) for word in words), refusal.value
    assert "\n" not in str(refusal.value)


def test_the_app_writes_every_value():
    table = tomllib.loads(scene_bytes(Scene()).decode())
    assert table["version"] == 1
    assert {"beta1", "beta2", "eps", "schedule", "clip"} <= set(table["landscape"]["runs"][3])
    assert b"start = [-7.0, 2.0]\n" in scene_bytes(Scene())


@pytest.mark.parametrize("name", lessons())
def test_every_lesson_has_its_text_and_survives_saving(name):
    scene = open_scene(name.upper())
    assert (
        scene.lesson.heading
        and scene.lesson.text
        and (scene.lesson.exercise or scene.lesson.questions)
    )
    assert parse_scene(scene_bytes(scene)) == scene


def test_a_data_path_is_saved_relative_to_the_scene_and_a_figure_holds_only_its_name(tmp_path):
    (tmp_path / "talk").mkdir()
    scene = load_scene({"data": {"source": str(tmp_path / "talk" / "iris.csv")}})
    save_scene(scene, tmp_path / "scene.toml")
    assert 'source = "talk/iris.csv"' in (tmp_path / "scene.toml").read_text("utf-8")
    assert open_scene(tmp_path / "scene.toml") == scene
    inside = zlib.decompress(
        base64.b64decode(stamp(scene.edit(view="data")).partition(b":")[2])
    ).decode()
    assert 'source = "iris.csv"' in inside
    assert "talk" not in inside


def test_a_stamp_that_unpacks_to_gigabytes_is_refused(tmp_path):
    bomb = b"ravine-scene:" + base64.b64encode(zlib.compress(b"#" * 50_000_000)) + b";"
    (tmp_path / "bomb.png").write_bytes(bomb)
    with pytest.raises(BadInput, match="1 MB"):
        open_scene(tmp_path / "bomb.png")


@pytest.mark.parametrize("place", [0, SEARCHED_BYTES - 20, 3 * SEARCHED_BYTES])
def test_a_stamp_is_found_at_either_end_of_a_long_clip(tmp_path, place):
    with (tmp_path / "long.mp4").open("wb") as file:
        file.truncate(3 * SEARCHED_BYTES)
        file.seek(place)
        file.write(stamp(Scene(title="kept")))
    assert open_scene(tmp_path / "long.mp4").title == "kept"


@pytest.mark.parametrize(("initializer", "key"), [("orthogonal", "gain"), ("constant", "value")])
def test_a_plug_in_and_an_initializer_each_keep_a_setting_of_the_same_name(
    tmp_path, request, initializer, key
):
    request.addfinalizer(unload_plugins)
    (tmp_path / "mine.py").write_text(
        f"class Mine:\n def __init__(self, lr=0.1, {key}=2.0): pass\n def update(self, w, g): pass"
    )
    load_plugin(tmp_path / "mine.py")
    table = {"optimizer": "Mine", "initializer": initializer, key: 3, f"initializer_{key}": 5}
    scene = load_scene({"training": {"runs": [table]}})
    (run,) = scene.training.runs
    assert (dict(run.optimizer.settings)[key], dict(run.initializer.settings)[key]) == (3, 5)
    assert run.parameters()[key] is run.optimizer.parameters[key]
    assert parse_scene(scene_bytes(scene)) == scene
    assert run.edit(optimizer="Adam").values()[key] == 5


@given(st.data())
def test_a_damaged_stamp_is_refused_or_gives_the_same_scene(tmp_path_factory, data):
    whole = stamp(Scene(title="kept"))
    at = data.draw(st.integers(0, len(whole)))
    file = tmp_path_factory.getbasetemp() / "damaged.gif"
    file.write_bytes(
        whole[:at]
        + data.draw(st.binary(max_size=4))
        + whole[at + data.draw(st.integers(0, 2000)) :]
    )
    try:
        assert open_scene(file).title == "kept"
    except BadInput as refusal:
        assert "damaged.gif" in str(refusal)


def places(table, way=()):
    for key, value in table.items() if isinstance(table, dict) else enumerate(table):
        yield (*way, key)
        if isinstance(value, dict | list):
            yield from places(value, (*way, key))


ODD = [
    None,
    True,
    -1,
    0,
    1.5,
    10**400,
    float("nan"),
    float("inf"),
    "",
    "x",
    "\0",
    [],
    [[]],
    [1, 2],
    {},
    {"a": 1},
]


@pytest.mark.parametrize("odd", ODD, ids=range(len(ODD)))
def test_an_odd_value_anywhere_is_taken_or_refused_but_never_crashes(odd):
    defaults = Scene().write()
    for *way, last in places(defaults):
        top = (*way, last)[0]
        table = inner = {top: copy.deepcopy(defaults[top])}
        for key in way:
            inner = inner[key]
        inner[last] = odd
        try:
            scene = Scene.read(table)
        except BadInput:
            continue
        assert parse_scene(scene_bytes(scene)) == scene
