"""A handout has the figure, the text and the questions on A4 pages, and never the answers."""

import shutil
import subprocess

import pytest

from ravine.app import render
from ravine.app.main import main
from ravine.core import BadInput
from ravine.core.scene.file import load_scene, open_scene, save_scene

pytestmark = pytest.mark.usefixtures("training_on_threads")

QUESTION = {"ask": "Which $y$?", "choices": ["Left", "Right"], "answer": 2, "why": "Secret."}
QUIZ = load_scene({"lesson": {"heading": "Quiz", "text": "It is $5.", "questions": [QUESTION]}})


@pytest.fixture
def pages():
    """Reads the text of each page, which must be A4."""
    if not shutil.which("pdftotext"):
        pytest.skip("needs poppler")

    def read(file):
        assert b"/MediaBox [0 0 595" in file.read_bytes()
        text = subprocess.check_output(["pdftotext", file, "-"], encoding="utf-8")
        return [" ".join(page.split()) for page in text.split("\f")[:-1]]

    return read


def test_a_handout_is_the_same_whatever_the_answers_are(pages, tmp_path):
    other = QUIZ.put(["lesson", "questions", 0], {"answer": 1, "why": "Another."})
    other = other.put(["lesson", "questions", 0], {"change": "landscape.runs.1.lr = 0.5"})
    one, two = (
        render(scene, tmp_path / name, preset="handout")
        for scene, name in ((QUIZ, "a.pdf"), (other, "b.pdf"))
    )
    (page,) = pages(one)
    assert all(text in page for text in ("Quiz", "AdaGrad", "It is $5.", "Which", "Left", "Right"))
    assert pages(two) == [page] and "$y$" not in page
    assert open_scene(one) == open_scene(two)
    (question,) = open_scene(one).lesson.questions
    assert (question.choices, question.answer, question.why) == (("Left", "Right"), None, "")


def test_long_lessons_go_on_to_more_pages_and_lose_nothing(pages, tmp_path):
    questions = [QUESTION | {"ask": f"Start{n} {'word ' * 40}End{n}."} for n in range(12)]
    scene = QUIZ.put(["lesson"], {"text": "Line.\n" * 70, "questions": questions})
    found = pages(render(scene, tmp_path / "a.pdf", preset="handout"))
    assert len(found) > 3 and "".join(found).count("Line.") == 70
    for n in range(12):
        assert any(f"Start{n} " in page and f"End{n}." in page for page in found)


def test_a_folder_makes_one_handout_in_the_order_of_its_names(pages, tmp_path):
    for name in ("10", "2"):
        save_scene(QUIZ.put(["lesson"], {"heading": f"Quiz {name}"}), tmp_path / f"{name}.toml")
    assert main(["export", str(tmp_path), "-o", str(tmp_path / "a.pdf")]) == 0
    first, second = pages(tmp_path / "a.pdf")
    assert "Quiz 2" in first and "Quiz 10" in second and "Secret" not in first + second


def test_what_cannot_be_a_handout_is_refused(tmp_path):
    with pytest.raises(BadInput, match="no scene"):
        render(tmp_path, tmp_path / "a.pdf")
    with pytest.raises(BadInput, match=r"\.pdf"):
        render(QUIZ, tmp_path / "a.png", preset="handout")
    figure = render(QUIZ, tmp_path / "a.pdf")
    with pytest.raises(BadInput, match="would lose"):
        render(figure, figure, preset="handout")
    assert open_scene(figure).lesson == QUIZ.lesson


def test_a_handout_exports_again_as_a_picture(tmp_path):
    handout = render(QUIZ, tmp_path / "a.pdf", preset="handout")
    assert open_scene(render(handout, tmp_path / "a.png")) == open_scene(handout)


def test_the_dialog_writes_a_handout(pages, user, tmp_path):
    window = user.open(QUIZ)
    window.export()
    dialog = window.export_dialog
    user.pick(user.find("made for", dialog), "handout")
    assert dialog.kind == "PDF"
    dialog.export_to(tmp_path / "a.pdf")
    user.wait()
    assert "Which" in pages(tmp_path / "a.pdf")[0]
    assert open_scene(tmp_path / "a.pdf").lesson.questions[0].why == ""
