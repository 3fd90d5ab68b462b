import shutil
import subprocess
import sys
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from ravine.app import render
from ravine.app.export.animation import Animation
from ravine.app.export.options import Options
from ravine.core import OPTIMIZERS, BadInput
from ravine.core.landscape.surfaces import SURFACES
from ravine.core.optimizers.schedules import SCHEDULES
from ravine.core.scene import TAB_OF, Scene
from ravine.core.scene.file import load_scene, open_scene

pytestmark = pytest.mark.usefixtures("training_on_threads")

SMALL = {
    "maps": {"size": 32},
    "activations": {"samples": 100, "width": 20},
    "data": {"source": "moons"},
    "training": {"steps": 10, "hidden": [8]},
    "search": {"trials": 3},
}
RACE_VIEWS = ("paths", "grid", "3d", "loss")
ODD_NAME = "日本é" if sys.platform == "win32" else "run-12:30"


def pixels(image):
    return np.asarray(image.convert("RGB"), float)


def read(file, size=None):
    with Image.open(file) as image:
        return pixels(image.resize(size, Image.Resampling.BOX) if size else image)


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf", ".gif", ".mp4", ".toml"])
def test_every_file_gives_its_scene_back(tmp_path, suffix):
    scene = load_scene(
        {"title": "a < b & éΩ", "view": "grid", "landscape": {"start": [0.1 + 0.2, 1]}}
    )
    assert (
        open_scene(render(scene, tmp_path / f"{ODD_NAME}{suffix}", size="320x180", seconds=0.2))
        == scene
    )


def test_the_scene_is_in_each_formats_own_metadata(tmp_path):
    files = {
        suffix: render(None, tmp_path / f"a.{suffix}", size="160x90", seconds=0.2)
        for suffix in ("png", "gif", "mp4", "svg")
    }
    with (
        Image.open(files["png"]) as png,
        Image.open(files["gif"]) as gif,
        av.open(files["mp4"]) as mp4,
    ):
        stamps = {
            png.info["Comment"],
            gif.info["comment"].decode().strip(),
            mp4.metadata["comment"],
        }
    stamps.add(ElementTree.parse(files["svg"]).find("{*}metadata").text)
    assert len(stamps) == 1


def test_a_picture_from_elsewhere_holds_no_scene(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "photo.png")
    with pytest.raises(BadInput, match=r"photo\.png: this file holds no scene"):
        open_scene(tmp_path / "photo.png")


@pytest.mark.parametrize(
    ("seconds", "fps"), [(2, 30), (1.3, 24), (2.5, 25), (1, 50), (0.5, 1), (1, 29.97)]
)
def test_a_clip_lasts_exactly_as_long_as_asked(tmp_path, seconds, fps):
    options = {"size": "161x91", "seconds": seconds, "fps": fps}
    with Image.open(render(None, tmp_path / "a.gif", **options)) as gif:
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
        assert (gif.size, gif.info["loop"]) == ((161, 91), 0)
    assert sum(delays) == round(1000 * seconds) and min(delays) >= 20
    with av.open(render(None, tmp_path / "a.mp4", **options)) as mp4:
        assert mp4.duration / 1e6 == pytest.approx(seconds, abs=0.002)
        assert sum(1 for _ in mp4.decode()) == max(round(seconds * fps), 2)


def test_clips_run_from_step_0_to_a_held_last_frame_in_true_colours(tmp_path):
    first, last = (
        read(render(None, tmp_path / "a.png", size="640x360", step=at)) for at in (0, 30)
    )
    with Image.open(render(None, tmp_path / "a.gif", size="640x360", seconds=2, fps=10)) as gif:
        frames = [pixels(frame) for frame in ImageSequence.Iterator(gif)]
    for frame, still in ((frames[0], first), (frames[-1], last)):
        errors = abs(frame - still).max(axis=2)  # only the edges of lines and letters may differ
        assert np.median(errors) == 0 and np.percentile(errors, 99) < 10
    assert (frames[-1] == frames[-4]).all() and (frames[-1] != frames[-7]).any()
    with av.open(render(None, tmp_path / "a.mp4", size="640x360", seconds=1)) as mp4:
        final = list(mp4.decode())[-1].to_ndarray(format="rgb24")
    assert abs(final - last).mean() < 3


def test_an_mp4_keeps_a_runs_colour(tmp_path):
    scene = {"view": "activations", "activations": {"rows": [{"colour": "#009e73"}]}}
    still = read(render(scene, tmp_path / "a.png"))
    with av.open(render(scene, tmp_path / "a.mp4", seconds=0.1)) as mp4:
        final = list(mp4.decode())[-1].to_ndarray(format="rgb24")
    green = (still == (0, 0x9E, 0x73)).all(axis=2)
    assert np.median(final[green], axis=0) == pytest.approx((0, 0x9E, 0x73), abs=5)


def test_the_default_gif_is_under_a_megabyte(tmp_path):
    assert render(None, tmp_path / "a.gif").stat().st_size < 1_000_000


def test_one_aspect_ratio_has_one_layout_at_any_size(tmp_path):
    small, large = (
        read(render(None, tmp_path / "a.png", size=size), (240, 135))
        for size in ("960x540", "3840x2160")
    )
    assert abs(small - large).mean() < 1.5


@pytest.mark.parametrize("view", TAB_OF)
def test_every_view_exports_in_every_format(tmp_path, view):
    for suffix in ("png", "svg", "pdf", "gif", "csv"):
        file = render(
            SMALL, tmp_path / f"a.{suffix}", view=view, size="480x270", seconds=0.2, fps=15
        )
        assert file.stat().st_size > 50
    assert ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")


@pytest.mark.skipif(
    not (shutil.which("rsvg-convert") and shutil.which("pdftoppm")),
    reason="needs librsvg and poppler",
)
@pytest.mark.parametrize("view", TAB_OF)
def test_vector_files_look_like_the_png_in_other_renderers(tmp_path, view):
    for suffix in ("png", "svg", "pdf"):
        render(SMALL, tmp_path / f"a.{suffix}", view=view, theme="dark")
    subprocess.run(
        ["rsvg-convert", "-w", "1280", "-o", "svg.png", "a.svg"], cwd=tmp_path, check=True
    )
    subprocess.run(
        ["pdftoppm", "-png", "-r", "128", "-singlefile", "a.pdf", "pdf"], cwd=tmp_path, check=True
    )
    ours = read(tmp_path / "a.png", (160, 90))
    for theirs in ("svg.png", "pdf.png"):
        assert abs(read(tmp_path / theirs, (160, 90)) - ours).mean() < 2.5


def test_a_label_stays_text_in_an_svg_and_the_paths_are_vectors(tmp_path):
    label = "<script>a&b"
    tree = ElementTree.parse(
        render({"landscape": {"runs": [{"label": label}]}}, tmp_path / "a.svg")
    )
    assert label in [text.text for text in tree.findall(".//{*}text")]
    assert not tree.findall(".//{*}script") and not tree.findall(".//{*}image")


def test_a_papers_column_has_its_physical_size_and_print_runs_have_dashes(tmp_path):
    root = ElementTree.parse(
        render(None, tmp_path / "a.svg", preset="column", style="print")
    ).getroot()
    assert root.get("width") == "3.5in"
    assert len({group.get("stroke-dasharray") for group in root.iter()} - {None}) == 3


def test_numbered_frames_and_a_sweep(tmp_path):
    fixed = Scene().put(["landscape"], {"fit": False})
    render(
        fixed, tmp_path / "f.png", frames=True, seconds=1, fps=3, size="320x180", sweep="lr=0.1:1.1"
    )
    assert sorted(file.name for file in tmp_path.iterdir()) == ["f-0.png", "f-1.png", "f-2.png"]
    scene = {
        "title": "SGD lr = 1.1",
        "landscape": fixed.put(("landscape", "runs", 0), {"lr": 1.1}).landscape,
    }
    assert (
        read(tmp_path / "f-2.png") == read(render(scene, tmp_path / "end.png", size="320x180"))
    ).all()


def test_a_frame_for_each_step_skips_none():
    options = Options(frames=True, seconds=1, fps=51)
    animation = Animation(Scene.read({"landscape": {"steps": 50}}), options, moves=True)
    frames = map(animation.at, options.moments())
    assert [figure.count(position) for figure, position in frames] == list(range(51))


def test_a_still_of_the_last_step_shows_it_even_if_playback_takes_several_at_once():
    scene = Scene.read(SMALL | {"view": "training", "training": {"steps": 401, "hidden": [2]}})
    figure, position = Animation(scene, Options(step=401)).at(1.0)
    assert figure.steps_per_position == 2 and figure.count(position) == 401


def test_the_view_holds_still_during_a_sweep():
    animation = Animation(Scene(), Options(sweep="start=-7,2:3,-4"), moves=True)
    (view,) = {animation.at(progress)[0].result.bounds for progress in (0, 0.3, 1)}
    assert view[0] < -7 and view[1] > 3 and view[2] < -4 and view[3] > 2


def test_a_turning_clip_moves_the_surface(tmp_path):
    scene = {"view": "3d", "landscape": {"runs": []}}
    render(scene, tmp_path / "f.png", frames=True, turn=True, seconds=2, fps=1, size="320x180")
    assert abs(read(tmp_path / "f-0.png") - read(tmp_path / "f-1.png")).mean() > 2


FORMULAS = [
    "0",
    "1/0",
    "log(x)",
    "1/(x*y)",
    "exp(exp(x))",
    "1e300*x",
    "1e-300*y",
    "sqrt(-1-x^2)",
    "floor(x)",
]


def without_unknown_lr(run):
    has_lr = hasattr(OPTIMIZERS[run["optimizer"]], "lr")
    return {key: value for key, value in run.items() if has_lr or key != "lr"}


runs = st.fixed_dictionaries(
    {
        "optimizer": st.sampled_from(OPTIMIZERS.names),
        "lr": st.sampled_from([0, 1e-300, 1e-3, 0.3, 50, 1e300]),
        "label": st.text(st.characters(max_codepoint=0x7E), max_size=40),
        "visible": st.booleans(),
        "schedule": st.sampled_from(list(SCHEDULES)),
    }
).map(without_unknown_lr)
landscapes = st.fixed_dictionaries(
    {
        "surface": st.sampled_from(SURFACES.names + FORMULAS),
        "steps": st.sampled_from([0, 1, 30, 2500]),
        "runs": st.lists(runs, max_size=9),
        "inspect": st.booleans(),
        "gradient_field": st.booleans(),
        "noise": st.sampled_from([0, 0, 1, 1e300]),
    },
    optional={
        "start": st.sampled_from([[0, 0], [1e12, -1e12], [-3, 0.5]]),
        "bounds": st.sampled_from(
            [[-1e12, 1e12, -1, 1], [1, 1 + 1e-8, 1, 1 + 1e-8], [0, 1e-14, -1e12, 1e12]]
        ),
        "elevation": st.sampled_from([5, 90]),
    },
)


@pytest.mark.parametrize("examples", [20, pytest.param(120, marks=pytest.mark.slow)])
def test_any_valid_landscape_exports_and_comes_back(tmp_path, examples):
    @settings(max_examples=examples)
    @given(
        landscapes,
        st.sampled_from(RACE_VIEWS),
        st.sampled_from(["png", "svg"]),
        st.sampled_from(["320x180", "64x900"]),
        st.sampled_from([0, 1, None]),
    )
    def check(landscape, view, suffix, size, step):
        scene = load_scene({"view": view, "landscape": landscape})
        assert open_scene(render(scene, tmp_path / f"any.{suffix}", size=size, step=step)) == scene

    check()


@pytest.mark.parametrize("view", TAB_OF)
def test_every_view_survives_the_most_cramped_pages(tmp_path, view):
    scene = SMALL | {"title": "A title", "data": {"train_size": 100, "preprocess": "whiten"}}
    for size in ("1400x1120", "64x640", "640x64"):
        file = render(scene, tmp_path / "a.png", view=view, preset="column", text=2, size=size)
        assert read(file).std() > 0
