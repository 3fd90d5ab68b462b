"""What the file of a web page holds. These tests need no browser."""

import base64
import io
import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtGui import QColor, QImage

from ravine.app import render
from ravine.app.export.plan import plan_export
from ravine.app.export.web.pictures import MAX_CSV, _csv
from ravine.app.export.web.tiles import Tiles
from ravine.app.export.web.variants import offer_of
from ravine.app.main import main
from ravine.core import BadInput
from ravine.core.network.preview import preview_data
from ravine.core.scene.file import load_scene, open_scene, save_scene
from ravine.core.scene.lessons import lessons

MARKUP = "</script><!--<img src=x onerror=alert(1)>\"'&amp;"


def data_of(file):
    return json.loads(re.search('id="data">(.*?)</script>', file.read_text("utf-8"))[1])


def test_a_page_reopens_as_its_scene_and_keeps_its_texts_as_text(qapp, tmp_path):
    lesson = {"heading": MARKUP, "text": MARKUP, "questions": [{"ask": MARKUP, "why": MARKUP}]}
    runs = [{"optimizer": "sgd", "label": "</script><b>"}]
    scene = load_scene({"title": MARKUP, "lesson": lesson, "landscape": {"runs": runs}})
    file = render(scene, tmp_path / "a.html")
    assert open_scene(file) == scene
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(file.read_text("utf-8"))
    assert tags.count("script") == 2 and not {"img", "b"} & set(tags)
    assert data_of(file)["chapters"][0]["lesson"]["text"] == [MARKUP]


def test_the_page_of_a_table_holds_neither_its_rows_nor_its_folder(qapp, tmp_path):
    table = tmp_path / "private-folder" / "people.csv"
    table.parent.mkdir()
    table.write_text("a,b,kind\n" + "".join(f"73519{n},{n % 7},k{n % 2}\n" for n in range(40)))
    data = {"source": str(table), "preprocess": "none"}
    file = render({"view": "data", "data": data}, tmp_path / "a.html")
    (state,) = data_of(file)["chapters"][0]["data"]["states"]
    assert state["csv"] is None
    assert not re.search(r"private-folder|73519\d\b", file.read_text("utf-8"))


def test_tiles_give_back_each_frame_and_hold_each_tile_once():
    rng, tiles = np.random.default_rng(0), Tiles(160, 96)
    frames = rng.integers(0, 4, (6, 3, 5)) * 60
    for frame in frames:
        image = QImage(5, 3, QImage.Format.Format_RGB32)
        for (y, x), red in np.ndenumerate(frame):
            image.setPixelColor(x, y, QColor(int(red), 0, 0))
        tiles.add(image.scaled(160, 96))
    data, places = tiles.data(), np.zeros(15, int)
    sheet = Image.open(io.BytesIO(base64.b64decode(data["sheets"][0].partition(",")[2])))
    reds = np.asarray(sheet)[0, ::32, 0]
    for frame, runs in zip(frames, data["frames"], strict=True):
        for place, first, count in np.reshape(runs, (-1, 3)):
            places[place : place + abs(count)] = first + np.arange(abs(count)) * (count > 0)
        assert (reds[places] == frame.ravel()).all() and places.max() < 4


def test_the_change_of_each_built_in_question_gives_another_scene():
    for name in lessons():
        scene = open_scene(name)
        tried = [
            x.scene for x in offer_of(scene, "", brief=True).variants if x.question is not None
        ]
        assert len(tried) == sum(bool(question.change) for question in scene.lesson.questions)
        if scene.view not in ("paths", "grid", "loss"):  # a race has live controls
            assert len(tried) == len(scene.lesson.questions), name
        assert scene.shown() not in [each.shown() for each in tried], name


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("make it faster", "one setting on each line"),
        ("landscape.runs.9.lr = 1", "landscape.runs.9: Give a number from 1 to 4"),
        ("landscape.runs.1.lr = -1", "landscape.runs.1.lr"),
        ("landscape.stpes = 3", "steps"),
        ('data.source = "other.csv"', "another data file"),
    ],
)
def test_a_wrong_change_is_named_and_nothing_is_written(qapp, tmp_path, change, message):
    with pytest.raises(BadInput, match=rf"lesson\.questions\.1\.change.*{message}"):
        render({"lesson": {"questions": [{"change": change}]}}, tmp_path / "a.html")
    assert not list(tmp_path.iterdir())


def test_a_row_with_a_label_loses_it_when_its_weights_change():
    rows = [{"initializer": "he", "gain": 2, "activation": "relu", "label": "He"}]
    scene = load_scene({"view": "activations", "activations": {"rows": rows}})
    first, *others = offer_of(scene, "", brief=False).variants
    assert first.scene == scene
    for variant in others:
        (row,) = variant.scene.activations.rows
        assert not row.label and variant.values.items() <= row.write().items()
        assert row.values()["gain"] == (2 if row.initializer.name == "he" else 1)


def test_a_folder_is_a_course_in_the_order_of_its_names(qapp, tmp_path):
    for name in ("10-c", "2-b", "1-b"):
        save_scene(load_scene({"lesson": {"heading": name[-1]}}), tmp_path / f"{name}.toml")
    assert main(["export", str(tmp_path), "-o", str(tmp_path / "a.html"), "--title", "Week 1"]) == 0
    data = data_of(tmp_path / "a.html")
    assert (data["title"], [x["name"] for x in data["chapters"]]) == ("Week 1", ["b", "b", "c"])
    assert len({chapter["key"] for chapter in data["chapters"]}) == 3
    save_scene(
        load_scene({"title": "Last", "lesson": {"questions": [{"change": "?"}]}}),
        tmp_path / "z.toml",
    )
    with pytest.raises(BadInput, match=r"^4\. Last: lesson\.questions\.1\.change"):
        render(tmp_path, tmp_path / "a.html")
    assert data_of(tmp_path / "a.html") == data


def test_the_word_lessons_means_the_built_in_course(tmp_path):
    plan = plan_export("lessons", tmp_path / "course.html", {})
    assert [plan.scene, *plan.following] == [open_scene(name) for name in lessons()]


def test_the_dialog_writes_a_page_and_the_window_reopens_it(user, tmp_path):
    window = user.open(scene := load_scene("learning-rate"))
    window.export()
    dialog = window.export_dialog
    user.click(dialog.kind_buttons["HTML"])
    assert dialog.sweep.isVisible() and not dialog.fields.controls["seconds"].isVisible()
    dialog.export_to(tmp_path / "a.html")
    user.wait()
    assert data_of(tmp_path / "a.html")["chapters"][0]["viewer"] == "race"
    assert open_scene(tmp_path / "a.html") == scene
    dialog.choose("GIF")
    assert dialog.fill_in(tmp_path / "a.html") == (None, "") and dialog.kind == "HTML"


def test_no_time_goes_into_a_csv_that_is_too_long_to_carry():
    scenes = [load_scene({"view": "data", "data": {"source": name}}) for name in ("mnist", "moons")]
    assert _csv(scenes[0], None, MAX_CSV) is None  # it does not ask the result for any row
    preview = preview_data(scenes[1].data)
    whole = _csv(scenes[1], preview, MAX_CSV)
    assert whole and _csv(scenes[1], preview, len(whole)) == whole


def test_a_question_about_another_view_does_not_take_the_panels_from_later_ones(qapp, tmp_path):
    questions = [{"change": "view = 'loss'"}, {"change": "landscape.seed = 1"}]  # with no noise
    scene = {"landscape": {"inspect": True, "steps": 1}, "lesson": {"questions": questions}}
    data = data_of(render(scene, tmp_path / "a.html", panels="paths,loss"))["chapters"][0]["data"]
    tiles, shown = {}, []
    for runs in data["albums"]["light wide"]["frames"]:
        for place, first, count in zip(runs[::3], runs[1::3], runs[2::3], strict=True):
            tiles |= {place + k: first + k * (count > 0) for k in range(abs(count))}
        shown.append(dict(tiles))
    end_of_scene, other_view, same_view = shown[-3:]
    assert end_of_scene == same_view != other_view
