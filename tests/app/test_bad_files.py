"""Files that are cut short or locked give a plain message, and nothing is lost."""

import gzip
import os
import struct
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PyQt6.QtCore import QSettings, Qt

from ravine.app import render
from ravine.app.export.kinds import KINDS
from ravine.app.export.options import FORMATS
from ravine.app.main import main
from ravine.core import BadInput
from ravine.core.network.data import Data
from ravine.core.network.data.sources import read
from ravine.core.scene import Scene
from ravine.core.scene.file import FIGURES, open_scene, save_scene

X = np.random.default_rng(0).integers(0, 256, (30, 4), np.uint8)
Y = np.arange(30, dtype=np.uint8) % 3
TABLE = ("a,b,c,d,e\n" + "".join(",".join(map(str, row)) + "\n" for row in np.c_[X, Y])).encode()
IDX = b"\0\0\x08\x02" + struct.pack(">2I", *X.shape) + X.tobytes()
DENIED = ("no permission to write there", "Permission denied")

with tempfile.TemporaryDirectory() as probe:
    Path(probe).chmod(0o555)
    locks = pytest.mark.skipif(
        os.access(probe, os.W_OK), reason="permissions do not bind this user"
    )


def cuts(file, most=300):
    """The same file, ever shorter."""
    for size in np.unique(np.geomspace(1, file.stat().st_size, most).astype(int) - 1)[::-1]:
        os.truncate(file, size)
        yield size


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture(params=["folder", "file", "file in a locked folder"])
def lock(request, tmp_path):
    """Gives a name that cannot be written, and checks afterwards that nothing changed."""
    folder, before = tmp_path / "locked", {}
    folder.mkdir()

    def lock(name):
        file = folder / name
        if request.param != "folder":
            save_scene(Scene(title="old"), file)
        (file if request.param == "file" else folder).chmod(0o555)
        before.update(contents(folder))
        return file

    yield lock
    folder.chmod(0o755)
    assert contents(folder) == before


@pytest.mark.parametrize("suffix", FIGURES)
def test_a_figure_that_is_cut_short_gives_its_whole_scene_or_none(tmp_path, suffix):
    file = render(Scene(title="kept"), tmp_path / f"a{suffix}", size="64x64", seconds=0.1)
    for _ in cuts(file):
        try:
            assert open_scene(file) == Scene(title="kept")
        except BadInput as refusal:
            assert str(refusal).startswith(file.name)


def test_a_scene_that_is_cut_short_opens_or_is_refused_by_name(tmp_path):
    save_scene(Scene(title="é"), file := tmp_path / "a.toml")
    for _ in cuts(file):
        try:
            open_scene(file)
        except BadInput as refusal:
            assert str(refusal).startswith(file.name)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.idx", "a.idx.gz", "a.npz", "labels"])
def test_packed_data_that_is_cut_short_is_always_refused(tmp_path, name):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TABLE))
    (tmp_path / "a.idx").write_bytes(IDX)
    (tmp_path / "a.idx.gz").write_bytes(gzip.compress(IDX))
    (tmp_path / "labels").write_bytes(b"\0\0\x08\x01" + struct.pack(">I", 30) + Y.tobytes())
    np.savez_compressed(tmp_path / "a.npz", x=X, y=Y)
    data = Data(str(tmp_path / name.replace("labels", "a.idx")))
    data = data.edit(label=str(tmp_path / "labels")) if data.kind == "idx" else data
    assert read(data).x.tolist() == X.tolist()
    for _ in cuts(tmp_path / name):
        with pytest.raises(BadInput, match=name):
            read(data)


def test_a_table_that_is_cut_short_gives_whole_rows_or_is_refused(tmp_path):
    (file := tmp_path / "a.csv").write_bytes(TABLE)
    for _ in cuts(file):
        try:
            x = read(Data(str(file))).x
            assert x.tolist() == X[: len(x)].tolist()
        except BadInput as refusal:
            assert file.name in str(refusal)


@locks
@pytest.mark.parametrize("name", ["a.toml", "a.png", "a.csv", "a.csv.gz", "a.npz", "a.idx", "a.py"])
@pytest.mark.parametrize("closed", ["file", "folder"])
def test_a_file_that_may_not_be_read_says_so(tmp_path, capsys, name, closed):
    (file := tmp_path / "in" / name).parent.mkdir()
    file.write_bytes(IDX)
    save_scene(Scene(view="data", data=Data(str(file))), tmp_path / "data.toml")
    given = {".toml": [file], ".png": [file], ".py": ["--plugin", file]}
    words = ["export", *given.get(file.suffix, [tmp_path / "data.toml"]), "-o", tmp_path / "b.csv"]
    (file if closed == "file" else file.parent).chmod(0)
    status = main(list(map(str, words)))
    file.parent.chmod(0o755)
    said = capsys.readouterr().err
    assert status == 2 and name in said and "Permission denied" in said


@locks
@pytest.mark.parametrize(
    ("command", "suffix"), [("tune", ".toml"), *(("export", suffix) for suffix in FORMATS)]
)
def test_the_command_line_says_where_it_may_not_write(lock, capsys, command, suffix):
    file = lock(f"a{suffix}")
    assert main([command, "-o", str(file)]) == 1
    assert capsys.readouterr().err in {f"ravine: {file}: {reason}\n" for reason in DENIED}


@locks
def test_one_locked_frame_leaves_all_the_others_as_they_were(lock, capsys):
    file = lock("a-2.png").with_name("a.png")
    assert main(["export", "-o", str(file), "--frames", "--seconds", "0.2", "--size", "64x64"]) == 1
    assert "no permission to write there" in capsys.readouterr().err


@locks
@pytest.mark.parametrize("kind", KINDS)
def test_the_export_dialog_says_where_it_may_not_write(user, lock, kind):
    window = user.open()
    window.export()
    window.export_dialog.choose(kind)
    file = lock(f"a{KINDS[kind][0]}")
    window.export_dialog.export_to(file)
    user.wait()
    assert window.export_dialog.problem.text().endswith(DENIED)


@locks
def test_a_scene_that_could_not_be_saved_keeps_its_changes(user, lock):
    window = user.open(source=lock("a.toml"))
    window.store.edit((), {"title": "new"})
    user.press(Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert window.notice.text.text().startswith("Not saved.")
    assert window.store.modified and window.store.scene.title == "new"


@locks
def test_the_window_works_with_a_locked_settings_folder(user, tmp_path):
    (folder := tmp_path / "settings").mkdir(0o555)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    window = user.open(source=tmp_path / "a.toml")
    window.store.edit((), {"title": "new"})
    user.qtbot.waitUntil(lambda: "recovery copy could not be written" in window.notice.text.text())
    user.press(Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert open_scene(tmp_path / "a.toml").title == "new"
    assert window.close()


@pytest.mark.parametrize("name", ["votes.csv", "VOTES.XLSX"])
def test_a_table_that_is_opened_as_a_scene_is_sent_to_the_data_tab(tmp_path, name):
    (tmp_path / name).write_text("a,b\n1,2\n")
    with pytest.raises(BadInput, match="Open it on the Data tab"):
        open_scene(tmp_path / name)


@pytest.mark.parametrize("name", ["scene.csv", "scene.TSV", "scene.xlsx", "scene.txt", "scene"])
def test_a_scene_that_was_saved_under_another_ending_still_opens(tmp_path, name):
    save_scene(Scene(title="Mine"), tmp_path / name)
    assert open_scene(tmp_path / name) == Scene(title="Mine")
