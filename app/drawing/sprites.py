"""Small pictures of the parts of a figure that stay the same during a drag."""

from collections.abc import Callable, Hashable

from PyQt6.QtGui import QImage


class Sprites:
    """Keeps only what the last frame has used, so it never holds more than two frames' parts."""

    def __init__(self) -> None:
        self._last: dict[Hashable, QImage | None] = {}
        self._current: dict[Hashable, QImage | None] = {}

    def next_frame(self) -> None:
        self._last, self._current = self._current, {}

    def get(self, key: Hashable, paint: Callable[[], QImage], lasting: bool) -> QImage | None:
        """The picture of a part. None for a new part that may change in every frame."""
        image = self._current.get(key) or self._last.get(key)
        if image is None and (lasting or key in self._last):
            image = paint()
        self._current[key] = image
        return image
