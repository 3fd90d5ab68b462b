"""Scenes as TOML: in files, in lessons, and inside exported figures."""

import base64
import binascii
import os
import re
import sys
import tomllib
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

import tomli_w

from ravine.core.base.errors import BadInput, did_you_mean, named, not_a_file, quoted
from ravine.core.base.files import check_target, expand_home, same_file, write_file
from ravine.core.base.language import sentences, tr, translatable
from ravine.core.network.data import WORKBOOK_SUFFIXES
from ravine.core.network.data.given import copy_beside
from ravine.core.scene import Scene
from ravine.core.scene.figure_record import FigureRecord
from ravine.core.scene.lessons import lesson_heading, lessons
from ravine.core.scene.paths import name_without_folder, read_path, write_path
from ravine.core.scene.upgrade import upgraded
from ravine.core.settings.parameters import fold
from ravine.core.settings.section import Table

SceneSource: TypeAlias = Scene | Mapping[str, Any] | str | os.PathLike[str] | None

VERSION = 1
MAX_BYTES = 1_000_000
FIGURES = (".png", ".svg", ".pdf", ".gif", ".mp4", ".html")
STAMP = b"ravine-scene:"
SEARCHED_BYTES = 16_000_000  # at each end of a figure, where every format keeps its metadata
# What word processors and web pages put in place of the plain characters that TOML needs.
LOOKALIKES = str.maketrans(
    dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000", " ")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u2212\u2013", "-")
)
_ODD_SPACE = translatable("line {line} has the character '{name}'; type a plain space there")
_ODD_SIGN = translatable("line {line} has the character '{name}'; type a plain {sign} there")


def locate(source: str | os.PathLike[str]) -> Path:
    """Return this file if it exists, or else the file of the lesson with this name."""
    file = expand_home(source)
    if os.path.isfile(file):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
        return file.absolute()
    if fold(str(source)) in lessons():
        return lessons()[fold(str(source))]
    missing = sentences(
        tr("there is no file or lesson called '{name}'.", name=str(source)[:300]),
        did_you_mean(str(source), lessons()) or tr("`ravine list lessons` names the lessons."),
    )
    raise BadInput(not_a_file(file, missing))


def open_scene(source: str | os.PathLike[str]) -> Scene:
    """Read the scene of a scene file, an exported figure, or a lesson with this name."""
    file = locate(source)
    with _errors_named_after(file):
        scene = parse_scene(_read(file))
    return _with_paths(scene, lambda path: read_path(path, file))


def read_record(file: Path) -> FigureRecord:
    """Read how a figure was exported. For a scene file, the record is empty."""
    with _errors_named_after(file):
        return FigureRecord.read(_parse(_read(file)).get("figure", {}))


def load_scene(source: SceneSource) -> Scene:
    """Make a scene from a file, a lesson's name or a dict. None gives the default scene."""
    if source is None or isinstance(source, Scene):
        return source or Scene()
    if isinstance(source, Mapping):
        return _with_paths(scene_of(source), lambda path: str(expand_home(path).absolute()))
    return open_scene(source)


def is_built_in_lesson(scene: Scene) -> bool:
    return built_in_file(scene) is not None


def built_in_file(scene: Scene) -> Path | None:
    """The file of Ravine's own lesson that the scene shows unchanged, if there is one."""
    file = _lesson_files().get(scene.lesson.heading) if scene.lesson.heading else None
    return file if file and open_scene(file).shown() == scene.shown() else None


@cache
def _lesson_files() -> dict[str, Path]:
    return {lesson_heading(file): file for file in lessons().values()}


def parse_scene(content: bytes) -> Scene:
    return scene_of(_parse(content))


def _parse(content: bytes) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise BadInput(tr("a scene file can be at most 1 MB"))
    try:
        return tomllib.loads(text := content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput(
            tr("this is not UTF-8 text; a scene is a TOML file saved as UTF-8")
        ) from None
    except RecursionError:
        raise BadInput(tr("its brackets nest too deeply for a scene")) from None
    except ValueError as error:
        raise BadInput(
            tr("this is not valid TOML: {cause}", cause=_lookalike(text) or error)
        ) from None


def _lookalike(text: str) -> str:
    """Describe the first line that fails because of a character from LOOKALIKES."""
    for number, line in enumerate(text.replace("\r", "").split("\n"), 1):
        plain = line.translate(LOOKALIKES)
        if plain != line and not _is_toml(line) and _is_toml(plain):
            odd, wanted = next(pair for pair in zip(line, plain, strict=True) if len(set(pair)) > 1)
            message = _ODD_SPACE if wanted == " " else _ODD_SIGN
            return tr(message, line=number, name=unicodedata.name(odd).lower(), sign=wanted)
    return ""


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def scene_of(table: Mapping[str, Any]) -> Scene:
    """Make a scene from a dict with the keys of a scene file."""
    version = next((value for key, value in table.items() if key.lower() == "version"), VERSION)
    if version != VERSION or isinstance(version, bool):
        problem = translatable("must be the number {ours}, not {value}")
        if type(version) is int and version > VERSION:
            problem = translatable(
                "must be the number {ours}, not {value}; this scene needs a newer Ravine"
            )
        raise BadInput(tr(problem, ours=VERSION, value=quoted(version)), "version")
    rest = {key: value for key, value in table.items() if key.lower() not in ("version", "figure")}
    scene: Scene = Table("", Scene).check(upgraded(rest))
    return scene


def scene_bytes(scene: Scene) -> bytes:
    return _toml(scene.write())


def _toml(table: dict[str, Any]) -> bytes:
    text = tomli_w.dumps({"version": VERSION} | table, indent=0)
    # A list of numbers on one line, as a person would type it. Strings never span lines.
    text = re.sub(r"\[\n((?:[-+.\de]+,\n)+)\]", lambda m: f"[{' '.join(m[1].split())[:-1]}]", text)
    return text.encode(errors="replace")


def save_scene(scene: Scene, file: Path) -> None:
    check_target(file, input_files(scene))
    scene = _with_paths(scene, lambda path: copy_beside(path, file))
    write_file(file, scene_bytes(_with_paths(scene, lambda path: write_path(path, file))))


def input_files(scene: Scene) -> list[Path]:
    """The scene's data files and the loaded plug-ins. Ravine never overwrites them."""
    plugins = sys.modules.get("ravine.core.plugins.loading")  # imported only to load a plug-in
    return [*scene.data.files(), *(plugins.loaded_files() if plugins else ())]


def check_source_survives(source: Path, target: Path, scene: Scene) -> None:
    """Refuse to write `scene` over the file that it came from, if that would lose something."""
    if same_file(source, target) and (loss := _loss_from_replacing(source, target, scene)):
        raise BadInput(f"{target}: {loss}")


def _loss_from_replacing(source: Path, target: Path, scene: Scene) -> str:
    old = open_scene(source)
    if source.suffix.lower() != target.suffix.lower() or source in lessons().values():
        return tr("replacing the source would lose its scene; choose another name")
    if source.suffix.lower() not in FIGURES:
        if _read(source).count(b"#") > scene_bytes(old).count(b"#"):
            return tr("replacing the source would lose its comments; choose another name")
    elif read_record(source).changed_data(old):
        return tr(
            "replacing the source would lose the figure of the earlier data; choose another name"
        )
    elif scene.shown().edit(view=old.view, title=old.title) != old:
        return tr(
            "replacing the source would lose settings that the new figure does not contain; "
            "choose another name"
        )
    return ""


def stamp(scene: Scene, options: Mapping[str, Any] | None = None) -> bytes:
    """Pack what a figure shows into one line of ASCII for its metadata, without folder names."""
    table = _with_paths(scene.shown(), partial(name_without_folder, names={})).write()
    optional = [key for key in ("font", "labels", "notes") if table.get(key)]
    table = {key: table[key] for key in ("view", "title", *optional, "lesson", *scene.used_tables)}
    content = _toml(table | {"figure": FigureRecord.of(scene, options or {}).write()})
    return STAMP + base64.b64encode(zlib.compress(content)) + b";"


@contextmanager
def _errors_named_after(file: Path) -> Iterator[None]:
    """Make every failure to read `file` a BadInput that names it."""
    try:
        with named(file.name):
            yield
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}") from None


def _with_paths(scene: Scene, convert: Callable[[str], str]) -> Scene:
    return scene.edit(data=scene.data.with_paths(convert))


def _read(file: Path) -> bytes:
    if file.suffix.lower() in FIGURES:
        return _read_stamp(file)
    with file.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    # The name alone cannot decide, because a scene can be saved under any name.
    is_named_as_table = file.suffix.lower() in (".csv", ".tsv", *WORKBOOK_SUFFIXES)
    if is_named_as_table and not _is_toml(content.decode("utf-8-sig", "replace")):
        raise BadInput(tr("this is a table, not a scene. Open it on the Data tab."))
    return content


def _read_stamp(file: Path) -> bytes:
    """Every format keeps the stamp uncompressed, so one search works for all of them."""
    packed = b""
    with file.open("rb") as stream:
        for start in (0, max(file.stat().st_size - SEARCHED_BYTES, 0)):
            stream.seek(start)
            if (found := stream.read(SEARCHED_BYTES).find(STAMP)) >= 0:
                stream.seek(start + found + len(STAMP))
                packed = stream.read(2 * MAX_BYTES).partition(b";")[0]
                break
    if not packed:
        raise BadInput(tr("this file holds no scene; only figures that Ravine exported do"))
    try:
        unpacker = zlib.decompressobj()
        # b64decode skips the length bytes with which a GIF divides a comment.
        content = unpacker.decompress(base64.b64decode(packed), MAX_BYTES + 1)
        if unpacker.eof or len(content) > MAX_BYTES:
            return content
    except (binascii.Error, zlib.error):
        pass
    raise BadInput(tr("the scene inside this figure is damaged"))
