"""Pages of pictures, lessons and courses, used in Chromium as a student would."""

import base64
import html
import io
import json
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

from ravine.app import render
from ravine.core.scene import TAB_OF
from ravine.core.scene.file import load_scene, save_scene

MARKUP = '</script><img src=x onerror="window.hacked=1">'
QUESTIONS = [
    {
        "ask": r"Is $\sqrt{n}$ right?",
        "choices": ["No", "Yes", "Maybe"],
        "answer": 2,
        "why": "It keeps the variance.",
        "change": "activations.width = 12",
    },
    {"ask": MARKUP, "why": "Any answer is fine."},
]
ROWS = [{"initializer": "normal", "std": 1}, {"initializer": "he", "activation": "relu"}]
LAYERS = load_scene(
    {
        "view": "activations",
        "lesson": {"heading": "Weights", "text": MARKUP, "questions": QUESTIONS},
        "activations": {"layers": 3, "width": 20, "samples": 100, "rows": ROWS},
    }
)


@pytest.fixture(scope="module")
def layers(qapp, tmp_path_factory):
    return render(LAYERS, tmp_path_factory.mktemp("page") / "layers.html")


@pytest.fixture
def csv_of(tmp_path):
    return lambda scene: render(scene, tmp_path / "a.csv").read_bytes().decode()


def with_row(**change):
    return LAYERS.put(["activations", "rows", 0], change)


def canvas_of(page):
    page.wait_for_function("() => document.querySelector('canvas').toDataURL().length > 50000")
    return np.asarray(Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB"))


def link_of(page):
    page.wait_for_timeout(500)  # the address follows a few times a second
    return page.url


def test_the_std_slider_and_the_initializer_show_the_apps_numbers(visit, layers, csv_of):
    page = visit(layers)
    before = canvas_of(page)
    assert page.evaluate("ravine.csv()") == csv_of(LAYERS)
    box = page.get_by_role("slider", name="std").bounding_box()
    page.mouse.move(box["x"] + 0.9 * box["width"], y := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"], y, steps=5)
    page.mouse.up()
    page.keyboard.press("ArrowRight")
    assert page.evaluate("ravine.csv()") == csv_of(with_row(std=0.003))
    assert (canvas_of(page) != before).any()
    page.get_by_label("initializer").select_option("xavier")
    assert page.evaluate("ravine.csv()") == csv_of(with_row(initializer="xavier"))
    assert visit(link_of(page)).evaluate("ravine.csv()") == page.evaluate("ravine.csv()")
    page.evaluate("ravine.set({std: 0.11, activation: 'tanh'})")
    assert page.evaluate("ravine.csv()") == csv_of(with_row(std=0.1, activation="tanh"))
    page.get_by_role("button", name="Reset").click()
    assert (canvas_of(page) == before).all() and link_of(page) == layers.as_uri()


def test_the_picture_is_the_apps_figure(visit, qapp, tmp_path):
    scene = {"view": "depth", "activations": {"layers": 3, "width": 10, "rows": ROWS}}
    page = visit(render(scene, tmp_path / "a.html", sweep="width=10:11"), dark=True)
    canvas_of(page)
    address = page.evaluate("document.querySelector('canvas').toDataURL()")
    shown = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")
    look = {"size": "1600x1024", "text": 0.75, "theme": "dark", "moment": 0}
    figure = Image.open(render(scene, tmp_path / "a.png", sweep="width=10:11", **look))
    # The still has a step counter of its own, and the page has fewer colours.
    differs = np.abs(np.asarray(shown, int) - np.asarray(figure.convert("RGB"))).max(axis=2) > 40
    assert differs.mean() < 0.002


@pytest.mark.parametrize("view", [view for view in TAB_OF if view not in ("paths", "loss")])
def test_every_other_view_has_a_page_with_the_command_lines_csv(
    visit, qapp, tmp_path, csv_of, view
):
    small = {
        "view": view,
        "landscape": {"steps": 4},
        "maps": {"size": 32},
        "activations": {"layers": 2, "samples": 50, "width": 10, "rows": ROWS},
        "data": {"source": "moons"},
        "training": {"steps": 4, "hidden": [8], "runs": [{"optimizer": "adam"}]},
        "search": {"trials": 3},
    }
    page = visit(render(small, tmp_path / "a.html"), phone=True)
    assert page.evaluate("ravine.csv()") == csv_of(small)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_student_answers_by_touch_and_hands_in_a_link(visit, layers, csv_of):
    page = visit(layers, phone=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.locator("math msqrt").count() == 1 and MARKUP in page.inner_text(".lesson")
    page.get_by_role("radio", name="Maybe").tap()
    assert "variance" not in page.inner_text("body")
    page.get_by_role("button", name="Try it").tap()
    assert page.get_by_role("slider", name="std").is_hidden()  # it might show a wrong value
    narrower = csv_of(LAYERS.put(["activations"], {"width": 12}))
    assert page.evaluate("ravine.csv()") == narrower
    page.get_by_role("button", name="Show the answer").tap()
    page.get_by_role("button", name="Next question").tap()
    page.get_by_label("Your prediction").tap()
    page.keyboard.type(MARKUP + " #100% 日本")
    assert "Now try it. Were" in page.inner_text(".lesson")

    teacher = visit(link_of(page))
    assert teacher.get_by_label("Your prediction").input_value() == MARKUP + " #100% 日本"
    assert teacher.evaluate("ravine.csv()") == narrower
    teacher.get_by_role("button", name="Previous question").click()
    assert "You chose C. The answer is B." in teacher.inner_text(".lesson")
    assert "It keeps the variance." in teacher.inner_text(".lesson")
    assert teacher.evaluate("[window.hacked, document.images.length]") == [None, 0]


def test_a_finger_drags_the_std_slider(visit, layers, csv_of):
    page = visit(layers, phone=True)
    (std := page.get_by_role("slider", name="std")).scroll_into_view_if_needed()
    box, session = std.bounding_box(), page.context.new_cdp_session(page)
    for kind, fraction in (("Start", 0.87), ("Move", 0.7), ("Move", 0.3), ("Move", 0), ("End", 0)):
        point = {"x": box["x"] + fraction * box["width"], "y": box["y"] + box["height"] / 2}
        touches = [point] * (kind != "End")
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    assert page.evaluate("ravine.csv()") == csv_of(with_row(std=0.001))


def test_a_question_and_the_playback_work_by_keyboard(visit, layers):
    page = visit(layers)
    while page.evaluate("document.activeElement.type") != "radio":
        page.keyboard.press("Tab")
    for key in ("ArrowDown", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.textContent") == "You were right."
    end = canvas_of(page)
    (position := page.get_by_role("slider", name="Position")).press("ArrowLeft")
    assert position.get_attribute("aria-valuetext") == "layer 2 / 3"
    assert (canvas_of(page) != end).any()
    assert "Histograms" in page.get_by_role("img").get_attribute("aria-label")
    page.get_by_text("The results as a table").press("Enter")
    assert "he, ReLU" in page.get_by_role("table").inner_text()


def test_a_damaged_address_is_ignored(visit, layers, csv_of):
    page = visit(layers)
    page.evaluate("ravine.set({std: 0.1})")
    key = page.evaluate("Object.keys(JSON.parse(decodeURIComponent(location.hash.slice(1))))[0]")
    answers = {"question": 99, "1": {"guess": MARKUP, "shown": "x"}, "2": 7}
    states = [{key: {"settings": {"std": x}, "answers": answers}} for x in (MARKUP, None, [1])]
    for damaged in (
        page.url.partition("#")[2][:-9],
        "%E0%A4",
        *map(quote, map(json.dumps, states)),
    ):
        page.goto("about:blank")
        page.goto(f"{layers.as_uri()}#{damaged}")
        assert "could not be read" in page.inner_text(".message")
        assert page.evaluate("ravine.csv()") == csv_of(LAYERS)
        assert "First make a prediction." in page.inner_text(".lesson")


@pytest.mark.parametrize("source", ["src", "srcdoc"])
def test_a_page_works_in_a_sandboxed_frame(visit, layers, tmp_path, source):
    inner = layers.as_uri() if source == "src" else html.escape(layers.read_text("utf-8"))
    outer = tmp_path / "outer.html"
    frame = f'<iframe sandbox="allow-scripts" width=900 height=600 {source}="{inner}"></iframe>'
    outer.write_text(f'<meta charset="utf-8">{frame}', "utf-8")
    page = visit(outer)
    inside = page.frame_locator("iframe")
    inside.get_by_role("button", name="Try it").click()
    assert inside.get_by_role("button", name="Undo the change").is_visible()
    assert page.url == outer.as_uri()


def test_a_course_keeps_each_scenes_settings_and_answers(visit, qapp, tmp_path, csv_of):
    save_scene(LAYERS, tmp_path / "1.toml")
    save_scene(load_scene("classic"), tmp_path / "2.toml")
    page = visit(render(tmp_path, tmp_path / "course.html"))
    page.get_by_role("radio", name="Yes").click()
    page.evaluate("ravine.set({std: 0.1})")
    page.get_by_role("button", name="Next", exact=True).click()
    page.evaluate("ravine.set({run: 1, lr: 0.5})")
    race = page.evaluate("ravine.csv()")

    page = visit(link_of(page))
    assert page.inner_text("h2") == "The classic race" and page.evaluate("ravine.csv()") == race
    page.get_by_role("button", name="Skip this question").click()
    assert page.evaluate("ravine.csv()") != race  # a built-in question starts afresh
    page.get_by_role("combobox", name="Lessons").select_option("1. Weights")
    assert page.get_by_role("radio", name="Yes").is_checked()
    assert page.evaluate("ravine.csv()") == csv_of(with_row(std=0.1))


def test_one_sheet_lists_a_links_answers_and_gives_none_away(visit, qapp, tmp_path):
    for number, name in enumerate(["First", "Second"]):
        questions = [{**QUESTIONS[0], "change": ""}, QUESTIONS[1]]
        scene = load_scene({"lesson": {"heading": name, "questions": questions}})
        save_scene(scene, tmp_path / f"{number}.toml")
    page = visit(render(tmp_path, tmp_path / "course.html"))
    page.get_by_role("radio", name="Maybe").click()
    page.get_by_role("button", name="Show the answer").click()
    page.get_by_role("button", name="Next question").click()
    page.get_by_label("Your prediction").fill(f"A\n{MARKUP}")
    page.get_by_role("button", name="Next", exact=True).click()
    page.get_by_role("radio", name="No").click()

    teacher = visit(link_of(page), phone=True)
    teacher.get_by_role("button", name="My answers").tap()
    sheet = teacher.get_by_role("dialog")
    seen, written, unseen, missing = sheet.get_by_role("listitem").all_inner_texts()
    assert "3 of 4" in sheet.inner_text() and "Not answered" in missing
    assert "Maybe" in seen and "The answer is B" in seen and written.endswith(f"A\n{MARKUP}")
    assert unseen.endswith("No") and "answer" not in unseen
    assert teacher.evaluate("document.documentElement.scrollWidth") == 375
    sheet.get_by_role("button", name="First").tap()
    sheet.wait_for(state="detached")
    assert teacher.inner_text("h2") == "First" and teacher.evaluate("window.hacked") is None


def test_only_a_page_without_controls_sends_a_student_to_the_window(visit, qapp, tmp_path):
    questions = [{**QUESTIONS[0], "change": ""}, {"ask": "A poll", "choices": ["No", "Yes"]}]
    scene = {"view": "data", "data": {"source": "moons"}, "lesson": {"questions": questions}}
    page = visit(render(load_scene(scene), tmp_path / "data.html"))
    page.get_by_role("radio", name="Yes").click()
    assert "cannot make that change" in page.inner_text(".lesson")
    page.get_by_role("button", name="Skip this question").click()
    page.get_by_role("radio", name="Yes").click()
    assert "try it" not in page.inner_text(".lesson")


@pytest.mark.parametrize(
    ("edit", "warns"),
    [
        ({"text": "Other words."}, False),
        ({"heading": "Week 4"}, True),
        ({"questions": [{"ask": "Which?", "choices": ["Yes", "No"]}]}, True),
    ],
)
def test_a_link_from_before_the_questions_changed_says_so(visit, qapp, tmp_path, edit, warns):
    lesson = {"heading": "Week 3", "questions": [{"ask": "Which?", "choices": ["No", "Yes"]}]}
    page = visit(render(load_scene({"lesson": lesson}), tmp_path / "homework.html"))
    page.get_by_role("radio", name="Yes").click()
    link = link_of(page)
    render(load_scene({"lesson": lesson | edit}), tmp_path / "homework.html")
    page = visit(link)
    assert ("another version" in page.inner_text(".message")) == warns
    assert warns or page.get_by_role("radio", name="Yes").is_checked()
    if warns:
        page.get_by_role("button", name="Close").click()
    assert page.locator(".message").is_hidden()
