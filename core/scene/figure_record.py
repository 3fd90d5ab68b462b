"""What a figure records beside its scene: its options, and which data it was made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from ravine.core.base.cache import Cache
from ravine.core.base.errors import BadInput
from ravine.core.base.files import digest_of, version
from ravine.core.base.language import listed, tr, tr_count
from ravine.core.scene import Scene

_digests = Cache[str](8)


@dataclass(frozen=True)
class FigureRecord:
    options: Mapping[str, Any] = field(default_factory=dict)  # as `ravine export` names them
    data_sha256: tuple[str, ...] = ()  # of each data file that the view reads

    @classmethod
    def of(cls, scene: Scene, options: Mapping[str, Any]) -> Self:
        return cls(options, tuple(map(_digest, scene.shown().data.files())))

    @classmethod
    def read(cls, table: object) -> Self:
        if isinstance(table, Mapping):
            options, digests = table.get("options", {}), table.get("data_sha256", [])
            if isinstance(options, Mapping) and isinstance(digests, list):
                return cls(options, tuple(digests))
        raise BadInput(tr("is written by Ravine, and this one is damaged"), "figure")

    def write(self) -> dict[str, Any]:
        return {"data_sha256": list(self.data_sha256), "options": dict(self.options)}

    def changed_data(self, scene: Scene) -> str:
        """Name the data files that have changed since the export. Empty if there are none."""
        pairs = zip(scene.data.files(), self.data_sha256, strict=False)
        names = [file.name for file, digest in pairs if _digest(file) not in ("", digest)]
        if not names:
            return ""
        return tr_count(
            "{files} has changed since this figure was exported, so the numbers may differ.",
            "{files} have changed since this figure was exported, so the numbers may differ.",
            len(names),
            files=listed(names, with_and=True),
        )


def _digest(file: Path) -> str:
    """Data files are large, so their digests are kept. One that was unreadable is tried again."""
    return _digests.get((file, version(file)), partial(digest_of, file)) or digest_of(file)
