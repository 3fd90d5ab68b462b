"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from ravine.app.export.options import Options
from ravine.app.main import main
from ravine.core.scene import TAB_OF, Scene
from ravine.core.scene.file import parse_scene

pytestmark = pytest.mark.usefixtures("training_on_threads")

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Programs that follow an earlier manual must keep working, so never edit these.
RELEASED = sorted((ROOT / "tests/core/released").glob("*/*.md"))
OPTIONAL = ("torch", "scipy", "distributed", "dask")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language, slow=()):
    """Today's pages, and the released ones whose examples have changed since."""
    pages = {}
    for page in (*PAGES, *RELEASED):
        is_released = page in RELEASED
        name = f"{page.parent.name}/{page.name}" if is_released else page.name
        marks = [pytest.mark.slow] * (page.stem in slow or is_released)
        if examples := tuple(blocks(page, language)):
            pages.setdefault(examples, pytest.param(page, marks=marks, id=name))
    return pytest.mark.parametrize("page", list(pages.values()))


@pages_with("python", slow=("landscape", "own-model", "search", "sensitivity", "training"))
def test_python_examples_run(page, tmp_path):
    script = "\n".join(blocks(page, "python"))
    for package in OPTIONAL:
        if re.search(rf"(import|from) {package}", script):
            pytest.importorskip(package)
    (tmp_path / "example.py").write_text(script, "utf-8")
    done = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_needs_no_deeper_import_than_ravine_core(page):
    assert re.findall(r"(?:from|import) ravine\.core\.\S+", page.read_text("utf-8")) == []


@pages_with("toml")
def test_scene_examples_open(page):
    if page.name == "paper.md":
        pytest.skip("its scene needs its plug-in, and test_paper.py runs both")
    assert all(isinstance(parse_scene(block.encode()), Scene) for block in blocks(page, "toml"))


@pages_with("sh", slow=("sensitivity",))
def test_commands_that_need_no_file_of_the_readers_succeed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks(page, "sh")).splitlines():
        words = shlex.split(line, comments=True)
        if words[:2] in (["ravine", "export"], ["ravine", "tune"]) and "--plugin" not in words:
            brief = ["--seconds", "0.2"] if words[1] == "export" else []
            assert main(words[1:] + brief) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_key_option_and_view_is_in_the_manual():
    def keys(table):
        for key, value in table.items():
            yield key
            for inner in value if isinstance(value, list) else [value]:
                yield from keys(inner) if isinstance(inner, dict) else ()

    manual = "".join(page.read_text("utf-8") for page in PAGES)
    wanted = {*keys(Scene().write()), *TAB_OF, *(f"--{key}" for key in Options().values())}
    assert [
        word for word in wanted if not re.search(rf"(^|[`\[. ]){word}(`|\]| +=)", manual, re.M)
    ] == []
