"""The layer that meets the data, and whose products are the dearest."""

from dataclasses import dataclass

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.processor import product

MOST_COPIED = 32_000_000  # bytes of training rows that a network may hold a copy of
BRIGHTEST = np.float32(255)
FEWEST_SKIPPED = 48  # features of an average row; fewer do not repay the sorting


@dataclass(frozen=True)
class Batch:
    """Training rows. Only the first len(rare) of them have any rare feature that is not 0."""

    common: Array
    rare: Array


class FirstLinear:
    """A linear map that leaves most of the data's zeros out of its products while training.

    The corners of digits are 0 in every row, and their edges in most. So the rows of w are put in
    the order common, rare, unused, and the rare ones meet only the rows of data that have them.
    """

    def __init__(self, w: Array, dw: Array, train_x: Array) -> None:
        self.w, self.dw = w, dw
        self._order: Array | None = None
        self._common, self._rare = train_x, train_x[:, :0]
        if train_x.nbytes <= MOST_COPIED and (groups := _by_rarity(train_x)):
            self._order = np.concatenate(groups)
            compact = _as_bytes(train_x)
            self._common, self._rare = (compact.take(group, axis=1) for group in groups[:2])
            w[...] = w[self._order]
        self._is_plain = ~np.asarray(self._rare.any(axis=1))
        common, rare = self._common.shape[1], self._rare.shape[1]
        self._w, self._dw = (np.split(part, [common, common + rare]) for part in (w, dw))

    def batch(self, rows: Array) -> tuple[Batch, Array]:
        """These training rows, and the order that they have in the batch."""
        if self._order is None:
            return Batch(self._common.take(rows, axis=0), self._rare[:0]), rows
        is_plain = self._is_plain[rows]
        rows = rows[is_plain.argsort(kind="stable")]
        unusual = rows[: len(rows) - np.count_nonzero(is_plain)]
        return Batch(_fetch(self._common, rows), _fetch(self._rare, unusual)), rows

    def arranged(self, x: Array) -> Array:
        """Rows of data with their features in the order of w's rows."""
        return x if self._order is None else x.take(self._order, axis=1)

    def apply(self, x: Array) -> Array:
        return self.arranged(x) @ self.w

    def forward(self, x: Batch, again: bool) -> Array:
        self._x = x
        z = product(x.common, self._w[0])
        if len(x.rare):
            z[: len(x.rare)] += product(x.rare, self._w[1])
        return z

    def backward(self, slopes: Array) -> Array:
        x, (common, rare, unused) = self._x, self._dw
        product(x.common.T, slopes, common)
        if self._order is not None:
            product(x.rare.T, slopes[: len(x.rare)], rare)
            unused.fill(0)
        return slopes  # nothing needs the gradient in the data


def _by_rarity(x: Array) -> list[Array]:
    """The common, rare and unused features, cut where most is skipped. Empty if that is little."""
    present = x != 0
    counts = present.sum(axis=0, dtype=np.int32)
    order, used = np.argsort(-counts, kind="stable"), np.count_nonzero(counts)
    places = (np.argsort(order) + 1).astype(np.min_scalar_type(len(order)))
    reaches = (present * places).max(axis=1)
    plain_rows = np.bincount(reaches, minlength=used + 1).cumsum()  # for each place to cut
    skipped = plain_rows / len(x) * np.arange(used, -1, -1)
    cut = skipped.argmax() if skipped.max() >= FEWEST_SKIPPED else used
    return (
        np.split(order, [cut, used]) if skipped[cut] + len(order) - used >= FEWEST_SKIPPED else []
    )


def _as_bytes(x: Array) -> Array:
    """Pixels as the bytes that they were: memory is slower to fetch from than they are to scale."""
    if x.dtype != np.float32 or not 0 <= x.min() <= x.max() <= 1:
        return x
    levels: Array = (x * BRIGHTEST + 0.5).astype(np.uint8)
    return levels if np.array_equal(levels / BRIGHTEST, x) else x


def _fetch(x: Array, rows: Array) -> Array:
    taken = x.take(rows, axis=0)
    if x.dtype == np.uint8:
        taken = taken.astype(np.float32)
        taken *= 1 / BRIGHTEST
    return taken
