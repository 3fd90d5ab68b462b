"""Reads what a Data section points to."""

from collections.abc import Hashable

from ravine.core.network.built_in import BUILT_IN
from ravine.core.network.data import Data
from ravine.core.network.samples import Samples
from ravine.core.progress import Report, silent


def stamp(data: Data) -> Hashable:
    return data.source


def read(data: Data, report: Report = silent) -> Samples:
    return BUILT_IN[data.source]()
