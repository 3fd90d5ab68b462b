"""The Data section of a scene."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Annotated, Literal, Self

from ravine.core.errors import BadInput
from ravine.core.network.built_in import BUILT_IN
from ravine.core.network.preprocessing import METHODS, ROTATING
from ravine.core.network.samples import MOST_FEATURES, MOST_ROWS, TARGETS
from ravine.core.parameters import Choice, Number, Seed, Text, fold
from ravine.core.section import Section

LONGEST_PATH = 4096
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")

SOURCE = Text(f"A built-in set ({', '.join(BUILT_IN)}), or the path of a file.", LONGEST_PATH)
LABEL = Text("A table's target column (the last, if empty), or an IDX label file.", LONGEST_PATH)
IGNORE = Text("A table's columns to leave out, with commas between them.", 5000, folded=True)
TARGET = Choice("Whether the labels name classes, or are numbers to predict.", TARGETS, folded=True)
PREPROCESS = Choice("What is done to the features, with the training rows' statistics.", METHODS)
COMPONENTS = Number(
    "How many principal components pca and whiten keep.",
    1,
    MOST_FEATURES,
    slider=(1, 784),
    log=True,
    whole=True,
    unset="all",
)


def _size(meaning: str) -> Number:
    return Number(meaning, 1, MOST_ROWS, slider=(10, 5000), log=True, whole=True, unset="auto")


TRAIN_SIZE = _size("The rows to learn from; auto is all but the test rows.")
TEST_SIZE = _size("The rows held out for testing; auto is a fifth.")


@dataclass(frozen=True)
class Data(Section):
    source: Annotated[str, SOURCE] = "mnist"
    label: Annotated[str, LABEL] = ""
    ignore: Annotated[str, IGNORE] = ""
    target: Annotated[str, TARGET] = "auto"
    preprocess: Annotated[str, PREPROCESS] = "none"
    components: Annotated[int | None, COMPONENTS] = None
    train_size: Annotated[int | None, TRAIN_SIZE] = None
    test_size: Annotated[int | None, TEST_SIZE] = None
    seed: Seed = 0
    x_axis: Annotated[str, Text("The feature that a table's plots have across.", folded=True)] = ""
    y_axis: Annotated[str, Text("The feature that a table's plots have upward.", folded=True)] = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.source.strip():
            raise BadInput(f"must be a file's path or one of {', '.join(BUILT_IN)}", "source")
        if fold(self.source) in BUILT_IN:
            object.__setattr__(self, "source", fold(self.source))

    @property
    def kind(self) -> Literal["built-in", "table", "npz", "idx"]:
        """IDX files go by many names, so whatever is nothing else is taken for one."""
        if self.source in BUILT_IN:
            return "built-in"
        suffix = PurePath(self.source.lower().removesuffix(".gz")).suffix
        return "table" if suffix in TABLE_SUFFIXES else "npz" if suffix == ".npz" else "idx"

    @property
    def name(self) -> str:
        """The set's name or the file's, without its folder."""
        return PurePath(self.source).name

    def alone(self) -> Self:
        """Without whatever has no bearing on the numbers. Equal means equal data."""
        components = self.components if self.preprocess in ROTATING else None
        return replace(self, components=components, x_axis="", y_axis="")

    def with_paths(self, convert: Callable[[str], str]) -> Self:
        """A copy in which each value that is a file's path has been through `convert`."""
        if self.kind == "built-in":
            return self
        label = convert(self.label) if self.kind == "idx" and self.label else self.label
        return replace(self, source=convert(self.source), label=label)
