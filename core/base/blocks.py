"""Large arrays, taken a few rows at a time so that the work on them can be stopped."""

from collections.abc import Iterator

from ravine.core.base.progress import Report, silent
from ravine.core.elementwise import Array

BLOCK = 500_000  # values


def blocks(matrix: Array, report: Report = silent) -> Iterator[Array]:
    """Views of its rows."""
    rows = max(BLOCK // matrix.shape[1], 1)
    for first in range(0, len(matrix), rows):
        report(first / len(matrix))
        yield matrix[first : first + rows]
