from contextlib import contextmanager

import numpy as np
import pytest
from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDropEvent
from PyQt6.QtWidgets import QWidget

TABLE = "kind,a,b,c\n" + "".join(f"{'xy'[n % 2]},{n},{n * n},{n % 3}\n" for n in range(10))


@pytest.fixture
def page(user):
    return user.open({"view": "data", "data": {"source": "moons"}}).page


def drop(user, file):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(file))])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(
        QDropEvent(QPointF(600, 300), Qt.DropAction.CopyAction, content, *buttons)
    )
    user.wait()


def test_picking_a_set_and_a_method_redraws_at_once(user, page):
    user.pick(user.find("source"), "cloud")
    user.pick(user.find("preprocess"), "whiten")
    user.wait()
    assert page.result.picture.stages[-1].points.std(axis=0) == pytest.approx(1, abs=1e-3)
    assert page.playback.position == page.playback.length == 3


def test_sizes_stop_at_what_the_data_has(user, page):
    user.pick(user.find("preprocess"), "pca")
    user.wait()
    user.type(user.find("components"), "50")
    user.click("Train and test split")
    user.type(user.find("train size"), "5000")
    user.wait()
    assert (page.result.components, page.result.sizes) == (2, (999, 1))


def test_a_dropped_table_with_its_label_first_gets_it_by_picking_that_column(user, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    user.open({"data": {"source": "moons"}})
    drop(user, tmp_path / "t.csv")
    page = user.window.page
    assert "The label is 'c', because it is the last column." in page.notes.text()
    user.pick(user.find("label"), "kind")
    user.wait()
    user.pick(user.find("y axis"), "c")
    user.wait()
    assert not page.problem.text()
    assert page.about.text() == "10 rows, 3 features, 2 classes"
    assert page.result.picture.stages[0].axis_names == ("a", "c")


def test_a_mended_file_is_read_again_when_it_is_dropped_again(user, page, tmp_path):
    file = tmp_path / "t.csv"
    file.write_text("a,b\n1,0\n2,1\nx,1\n")
    drop(user, file)
    assert "row 4, column 'a' holds 'x'" in page.problem.text()
    file.write_text("a,b\n1,0\n2,1\n3,1\n")
    drop(user, file)
    assert (page.problem.text(), page.result.count) == ("", 3)


@contextmanager
def in_another_program(user):
    other = QWidget()
    user.qtbot.addWidget(other)
    other.show()
    other.activateWindow()
    user.qtbot.waitUntil(other.isActiveWindow)
    yield
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.wait()


def test_a_table_that_was_edited_elsewhere_is_read_again_on_return(user, page, tmp_path):
    (file := tmp_path / "t.csv").write_text(TABLE)
    drop(user, file)
    before = page.result
    with in_another_program(user):
        pass
    assert page.result is before
    with in_another_program(user):
        file.write_text(TABLE + "x,10,100,1\n")
    assert page.result.count == 11


def test_training_is_marked_as_stale_on_return_from_editing_its_table(user, tmp_path):
    (file := tmp_path / "t.csv").write_text(TABLE)
    scene = {"view": "training", "data": {"source": str(file)}, "training": {"steps": 5}}
    page = user.open(scene).page
    user.click(page.run_button)
    user.wait()
    assert page.result is not None
    assert not page.status.text()
    with in_another_program(user):
        file.write_text(TABLE + "x,10,100,1\n")
    assert "data have changed" in page.status.text()


def test_a_file_from_the_dialog_stays_in_the_list_of_sources(user, page, tmp_path, monkeypatch):
    np.savez(tmp_path / "mine.npz", x=np.ones((6, 3, 3, 3), np.uint8), y=np.arange(6) % 2)
    monkeypatch.setattr("ravine.app.pages.data.ask_what_to_open", lambda *_: tmp_path / "mine.npz")
    user.click(page.open_button)
    user.pick(user.find("source"), "spirals")
    user.pick(user.find("source"), "mine.npz")
    user.wait()
    assert page.result.image_shape == (3, 3, 3)


def test_either_tab_picks_the_data_and_the_loss_stays_automatic(user, page):
    user.pick(user.find("source"), "waves")
    assert (page.store.scene.data.source, page.store.scene.training.loss) == ("waves", "auto")
    user.window.tabs.setCurrentIndex(3)
    user.pick(user.find("source"), "moons")
    assert (page.store.scene.data.source, page.store.scene.training.loss) == ("moons", "auto")


def test_files_of_one_name_stay_on_offer_in_both_tabs(user, page, tmp_path):
    files = [tmp_path / folder / "train.csv" for folder in "ab"]
    for file in files:
        file.parent.mkdir()
        file.write_text(TABLE)
        drop(user, file)
    user.window.tabs.setCurrentIndex(3)
    user.pick(user.find("source"), str(files[0]))
    assert page.store.scene.data.source == str(files[0])


def test_each_column_shows_its_role_and_a_change_is_kept_in_the_scene(user, page, tmp_path):
    assert not page.columns.isVisible()
    rows = "".join(f"{n},{n % 3},{'xy'[n % 2]},{n / 4},{n % 2}\n" for n in range(20))
    (tmp_path / "t.csv").write_text('id,floor,side,"size, net",sold\n' + rows)
    drop(user, tmp_path / "t.csv")

    def shown():
        return [combo.currentText() for combo in page.roles.combos.values()]

    assert shown() == ["ignore", "numbers", "categories", "numbers", "label"]
    for name, role in (("floor", "categories"), ("size, net", "ignore"), ("id", "numbers")):
        user.pick(page.roles.combos[name], role)
        user.wait()
    assert shown() == ["numbers", "categories", "categories", "ignore", "label"]
    assert page.result.features == ("id", "floor=0", "floor=1", "floor=2", "side=x", "side=y")
    data = page.store.scene.data
    assert (data.numbers, data.categories, data.ignore) == ("id", "floor", '"size, net"')


def test_a_test_file_can_be_added_and_removed(user, page, tmp_path, monkeypatch):
    for name in ("t.csv", "test.csv"):
        (tmp_path / name).write_text(TABLE)
    drop(user, tmp_path / "t.csv")
    monkeypatch.setattr("ravine.app.pages.data.ask_what_to_open", lambda *_: tmp_path / "test.csv")
    for sizes in ((10, 10), (8, 2)):
        user.click(page.test_button)
        user.wait()
        assert page.result.sizes == sizes
