import gzip
import threading

import numpy as np
import pytest

from ravine.core.base.errors import BadInput
from ravine.core.base.progress import Cancelled
from ravine.core.network.data import Data, columns, rows, sources
from ravine.core.network.data.samples import targets
from ravine.core.network.data.sources import read
from ravine.core.network.data.tables import known_roles

CLEAN = "length,mass,species\n5.1,1250,émodi\n-4.9,980.5,setosa\n0.25,7,setosa\n"
X = [[5.1, 1250], [-4.9, 980.5], [0.25, 7]]


@pytest.fixture
def table(tmp_path):
    def table(text, encoding="utf-8", **keys):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_bytes(text.encode(encoding))
        return read(Data(str(path), **keys))

    return table


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        "# " + CLEAN.replace(",", " "),
        CLEAN.replace("-4.9", "4.9-"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
        CLEAN.replace("1250", '"1,250"').replace("-", "−"),
        CLEAN.replace("0.25", "25%").replace("1250", "1\u202f250"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Plants of 2024,,\nMeasured by,Ann,\n\n" + CLEAN,
        "# one, two, three, four\n" + CLEAN,
        CLEAN.replace("7,setosa", "7,Setosa"),
    ],
)
def test_the_ways_that_spreadsheets_save_a_table_give_the_same_rows(table, text):
    samples = table(text)
    assert samples.x.tolist() == X
    assert samples.features == ("length", "mass")
    assert samples.labels.tolist() == ["émodi", "setosa", "setosa"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_excels_encodings_are_read(table, encoding):
    samples = table(CLEAN, encoding)
    assert (samples.features[0], samples.labels[0]) == ("length", "émodi")


def test_a_gzipped_table_is_read(tmp_path):
    (tmp_path / "a.CSV.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert read(Data(str(tmp_path / "a.CSV.gz"))).x.tolist() == X


@pytest.mark.parametrize(
    ("text", "x"),
    [
        (CLEAN.split("\n", 1)[1], X),
        ("1,5;2,5;0\n3,5;4,5;1\n5,5;6,5;0\n", [[1.5, 2.5], [3.5, 4.5], [5.5, 6.5]]),
        ("0,1,1\n1,0,1\n1,1,0\n", [[0, 1], [1, 0], [1, 1]]),
        ("0,1,2\n0.5,0.25,1\n1.5,2.5,0\n", [[0.5, 0.25], [1.5, 2.5]]),
        ("1990,2005,2010\n5,25,1\n15,2,0\n", [[5, 25], [15, 2]]),
        ("1990,2005\n1991,2003\n", [[1990], [1991]]),
        ("400,410,kind\n0.5,0.25,a\n1.5,2.5,b\n", [[0.5, 0.25], [1.5, 2.5]]),
    ],
)
def test_a_first_row_of_numbers_is_data_unless_they_name_columns(table, text, x):
    assert table(text).x.tolist() == x


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("980.5", "9_80"), "row 3, column 'mass' holds '9_80', which is not a"),
        (CLEAN.replace("980.5", "1e39"), "row 3, column 'mass' holds '1e39', which is beyond"),
        (CLEAN.replace("7,setosa", "7,setosa,9"), "row 4 has '9' in cell 4"),
        ("1,oops,0\n3,4,1\n5,6,0\n", "row 1, column 'column 2' holds 'oops'"),
        ("a;b\n1,250;0\n2,500;1\n", "could be 1250 or 1.250. Set 'decimal_mark'"),
        ("a;b\n1.250;0\n2.500;1\n", "could be 1250 or 1.250. Set 'decimal_mark'"),
        ("a,b\n1,1\n2,2\n3,3\n4,4\n5,x\n", "row 6, column 'b' holds 'x'"),
        ('a,b\n1,"u""\n2,v\n', "row 2 opens a quote that is never closed"),
        ("a,b\n", "at least 2 rows"),
        ("a\n1\n2\n", "at least two columns"),
        ("", "it is empty"),
    ],
)
def test_a_bad_cell_is_named_by_row_and_column(table, text, message):
    with pytest.raises(BadInput, match=message):
        table(text)


def test_the_label_can_be_any_column_and_others_can_be_left_out(table):
    samples = table(CLEAN, label="LENGTH", ignore="species")
    assert (samples.features, samples.labels.tolist()) == (("mass",), [5.1, -4.9, 0.25])


def test_a_wrong_label_suggests_a_column_and_offers_them_all(table, tmp_path):
    with pytest.raises(BadInput, match="Did you mean 'species'"):
        table(CLEAN, label="specie")
    assert tuple(known_roles(Data(str(tmp_path / "0.csv")))) == ("length", "mass", "species")


@pytest.mark.parametrize(
    ("labels", "target", "classes"),
    [
        ("10 9 10", "auto", ("9", "10")),
        ("007 7 07", "auto", ("007", "07", "7")),
        ("Aa aa AA", "auto", ("AA", "Aa", "aa")),
        ("yes YES no", "classes", ("YES", "no", "yes")),
        ("yes Yes no No yes no", "auto", ("no", "yes")),
        ("y Y n N y n", "auto", ("n", "y")),
        ("a A b B c C", "auto", tuple("ABCabc")),
        ("NA EU AS", "auto", ("AS", "EU", "NA")),
        ("NA YES NO", "auto", ("NO", "YES")),
        ("1.5 2 3", "auto", ()),
        ("1 2 3", "numbers", ()),
        (" ".join(str(1000 + 7 * n) for n in range(30)), "auto", ()),
    ],
)
def test_labels_become_classes_or_numbers(table, labels, target, classes):
    text = "a,b\n" + "".join(f"0.5,{label}\n" for label in labels.split())
    assert targets(table(text, target=target).labels, target)[1] == classes


@pytest.mark.parametrize(
    ("header", "features"),
    [
        ("a,a,a", ("a", "a (2)", "a (3)")),
        ("a,a,a (2)", ("a", "a (2)", "a (2) (2)")),
        ("a (2),a,a", ("a (2)", "a", "a (3)")),
    ],
)
def test_columns_with_one_heading_stay_apart(table, header, features):
    samples = table(f"{header},y\n" + "red,big,wet,0\nblue,small,dry,1\n" * 3)
    assert samples.features == features
    assert list(samples.categories.values()) == [("blue", "red"), ("big", "small"), ("dry", "wet")]


def test_columns_named_as_pixels_are_images(table):
    names = ",".join(f"pixel{n}" for n in range(16))
    samples = table(f"label,{names}\n" + f"3{',255' * 16}\n" * 2, label="label")
    assert samples.image_shape == (4, 4)
    assert samples.take(np.arange(2), np.float32).max() == 1


def test_a_mangled_table_is_read_or_refused_plainly(table):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(150):
        characters = list(CLEAN)
        for place in rng.integers(len(characters), size=rng.integers(1, 8)):
            characters[place] = rng.choice(list(',;\n\r"#.\0 e-%(²٣'))
        try:
            assert not np.isinf(table("".join(characters)).x).any()
        except BadInput as error:
            assert "damaged" not in str(error)
            refused += 1
    assert 0 < refused < 150


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(rows, "BLOCK", 12)
    monkeypatch.setattr(rows, "MAX_HEAD", 3)


@pytest.mark.parametrize("cell", ["x", "inf", "1e39", "1_0"])
def test_a_bad_cell_far_below_the_head_is_named(table, small_blocks, cell):
    with pytest.raises(BadInput, match=f"row 22, column 'a' holds '{cell}'"):
        table("a,b\n" + "0.5,u\n" * 20 + f"{cell},v\n")


@pytest.mark.parametrize(("row", "last"), [(",3,v", [np.nan, 3]), ("$2,3,v,,", [2, 3])])
def test_a_row_unlike_the_head_is_read(table, small_blocks, row, last):
    samples = table("a,b,c\n" + "0.5,1,u\n" * 20 + row)
    np.testing.assert_array_equal(samples.x, [[0.5, 1]] * 20 + [last])


def test_cancelling_also_ends_the_thread_that_reads(tmp_path, monkeypatch):
    def endless_table(data, report, like):
        try:
            while not ended.wait(0.001):
                report(0.25)
        finally:
            ended.set()

    def cancel(done, partial=None):
        if done == 0.25:
            raise Cancelled

    ended = threading.Event()
    monkeypatch.setattr(sources, "read_table", endless_table)
    (tmp_path / "a.csv").touch()
    with pytest.raises(Cancelled):
        read(Data(str(tmp_path / "a.csv")), cancel)
    assert ended.wait(30)


def test_a_quoted_cell_may_run_past_a_block_and_counts_as_one_row(table, small_blocks):
    text = "a,b\n" + '1,"one\n\nlong, long\nlabel"\n2,u\n' * 5
    assert table(text).labels.tolist() == ["one\n\nlong, long\nlabel", "u"] * 5
    with pytest.raises(BadInput, match="row 13, column 'a' holds 'x'"):
        table(text + "\nx,u\n")


def test_titles_and_empty_rows_do_not_count_against_the_limit(table, monkeypatch):
    counted = []
    monkeypatch.setattr(columns, "MAX_ROWS", 3)
    monkeypatch.setattr(columns, "check_size", counted.append)
    table("Plants\n\n" + CLEAN.replace("\n", "\n,,\n"))
    assert counted == [(3, 2)]


@pytest.mark.parametrize(
    ("separator", "cells", "mark", "values"),
    [
        (";", "640 2.310 1.005", "auto", [640, 2310, 1005]),
        (";", "640 2,310 1,005", "auto", [640, 2310, 1005]),
        (";", "6400 2.310 1.005", "auto", [6400, 2.31, 1.005]),
        (";", "640 640 640 640 2.310 1.005", "auto", [640] * 4 + [2310, 1005]),
        (";", "640 2.310 1.005 7.125 0.5", "auto", [640, 2.31, 1.005, 7.125, 0.5]),
        (";", "2.310 1.005", "comma", [2310, 1005]),
        (";", "2.310 1.005", "point", [2.31, 1.005]),
        (",", '"$12,300" "$7,005"', "auto", [12300, 7005]),
        (",", '"12,300" "7,005"', "auto", [12300, 7005]),
        (",", '"12,300" "7,005"', "comma", [12.3, 7.005]),
        (",", '"12,300" "7,005" "1,125" "0,5"', "auto", [12.3, 7.005, 1.125, 0.5]),
        (",", "640 2.310 1.005", "auto", [640, 2.31, 1.005]),
    ],
)
def test_the_whole_column_decides_its_decimal_mark(
    table, monkeypatch, separator, cells, mark, values
):
    monkeypatch.setattr(rows, "MAX_HEAD", 3)
    text = "".join(f"{cell}{separator}u\n" for cell in cells.split())
    assert table(f"a{separator}b\n{text}", decimal_mark=mark).x.ravel().tolist() == values


def csv_of(lines):
    return "a,b,c\n" + "".join(",".join(map(str, row)) + "\n" for row in lines)


@pytest.mark.parametrize("count", [12, 1500])
@pytest.mark.parametrize("total", [np.sum, np.mean])
def test_rows_of_totals_are_found_by_their_arithmetic(table, count, total):
    exact = np.random.default_rng(count).uniform(10, 90, (count, 3))
    lines, totals = exact.round(2).tolist(), total(exact.round(2), axis=0).round(2).tolist()
    stds = exact.std(axis=0).tolist()
    for ending in ([totals], [["合計", *totals[1:]]], [["", "", totals[2]]], [totals, stds]):
        samples = table(csv_of(lines + ending))
        assert samples.x.tolist() == [row[:2] for row in lines]
        assert f"Row {count + 2:,} holds totals" in samples.notes[-1]


def test_ordinary_last_rows_are_not_taken_for_totals(table):
    rng = np.random.default_rng(0)
    for _ in range(40):
        shape = rng.integers(4, 60), 3
        sparse = rng.integers(256, size=shape) * (rng.random(shape) < 0.05)
        for lines in (rng.normal(size=shape).round(1), rng.poisson(0.3, shape), sparse):
            assert len(table(csv_of(lines), label="c").x) == len(lines)
