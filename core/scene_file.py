"""Scenes as TOML: in files, in lessons, and inside exported figures."""

import base64
import binascii
import os
import re
import tomllib
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from ravine.core.errors import BadInput, nearest, not_a_file, quoted
from ravine.core.files import write_file
from ravine.core.lessons import lessons
from ravine.core.parameters import fold
from ravine.core.scene import Scene
from ravine.core.section import Table

VERSION = 1
LARGEST = 1_000_000  # bytes
FIGURES = (".png", ".svg", ".pdf", ".gif", ".mp4")
STAMP = b"ravine-scene:"
SEARCHED = 16_000_000  # bytes at each end of a figure, where every format keeps its metadata


def locate(source: str | os.PathLike[str]) -> Path:
    """A file that exists, or else the file of the lesson with this name."""
    file = Path(source).expanduser()
    if os.path.isfile(file):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
        return file.absolute()
    if fold(str(source)) in lessons():
        return lessons()[fold(str(source))]
    guess = nearest(str(source), lessons())
    hint = f"Did you mean '{guess}'?" if guess else "`ravine list lessons` names the lessons."
    missing = f"there is no file or lesson called '{str(source)[:300]}'. {hint}"
    raise BadInput(not_a_file(file, missing))


def open_scene(source: str | os.PathLike[str]) -> Scene:
    """The scene of a scene file, of a figure that Ravine exported, or of a lesson by its name."""
    file = locate(source)
    try:
        scene = parse_scene(_read_stamp(file) if file.suffix.lower() in FIGURES else _read(file))
    except BadInput as error:
        raise BadInput(f"{file.name}: {error}") from None
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}") from None
    return _with_paths(scene, lambda path: str(file.absolute().parent / Path(path).expanduser()))


def load_scene(source: Scene | Mapping[str, Any] | str | os.PathLike[str] | None) -> Scene:
    """The scene of whatever a caller has. None is the default scene."""
    if source is None or isinstance(source, Scene):
        return source or Scene()
    if isinstance(source, Mapping):
        return _with_paths(scene_of(source), lambda path: str(Path(path).expanduser().absolute()))
    return open_scene(source)


def parse_scene(content: bytes) -> Scene:
    if len(content) > LARGEST:
        raise BadInput("a scene file can be at most 1 MB")
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput("this is not UTF-8 text; a scene is a TOML file saved as UTF-8") from None
    except RecursionError:
        raise BadInput("its brackets nest too deeply for a scene") from None
    except ValueError as error:
        raise BadInput(f"this is not valid TOML: {error}") from None
    return scene_of(table)


def scene_of(table: Mapping[str, Any]) -> Scene:
    """The scene of a dict with the keys of a scene file."""
    version = next((value for key, value in table.items() if key.lower() == "version"), VERSION)
    if version != VERSION or isinstance(version, bool):
        later = "; this scene needs a newer Ravine" * (type(version) is int and version > VERSION)
        raise BadInput(f"must be the number {VERSION}, not {quoted(version)}{later}", "version")
    rest = {key: value for key, value in table.items() if key.lower() != "version"}
    scene: Scene = Table("", Scene).check(rest)
    return scene


def scene_bytes(scene: Scene) -> bytes:
    text = tomli_w.dumps({"version": VERSION} | scene.write(), indent=0)
    # A list of numbers on one line, as a person would type it. Strings hold no real line ends.
    text = re.sub(r"\[\n((?:[-+.\de]+,\n)+)\]", lambda m: f"[{' '.join(m[1].split())[:-1]}]", text)
    return text.encode(errors="replace")


def save_scene(scene: Scene, file: Path) -> None:
    def relative(path: str) -> str:
        try:
            return Path(os.path.relpath(path, file.absolute().parent)).as_posix()
        except ValueError:  # on another drive
            return path

    write_file(file, scene_bytes(_with_paths(scene, relative)))


def stamp(scene: Scene) -> bytes:
    """The scene as one line of ASCII for a figure's metadata, with no folder names in it."""
    content = scene_bytes(_with_paths(scene, lambda path: Path(path).name))
    return STAMP + base64.b64encode(zlib.compress(content)) + b";"


def _with_paths(scene: Scene, convert: Callable[[str], str]) -> Scene:
    return scene.edit(data=scene.data.with_paths(convert))


def _read(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(LARGEST + 1)


def _read_stamp(file: Path) -> bytes:
    """Every format keeps the stamp uncompressed, so one search serves them all."""
    packed = b""
    with file.open("rb") as stream:
        for start in (0, max(file.stat().st_size - SEARCHED, 0)):
            stream.seek(start)
            if (found := stream.read(SEARCHED).find(STAMP)) >= 0:
                stream.seek(start + found + len(STAMP))
                packed = stream.read(2 * LARGEST).partition(b";")[0]
                break
    if not packed:
        raise BadInput("this file holds no scene; only figures that Ravine exported do")
    try:
        unpacker = zlib.decompressobj()
        # b64decode skips the length bytes with which a GIF divides a comment.
        content = unpacker.decompress(base64.b64decode(packed), LARGEST + 1)
        if unpacker.eof or len(content) > LARGEST:
            return content
    except (binascii.Error, zlib.error):
        pass
    raise BadInput("the scene inside this figure is damaged")
