"""The Maps section of a scene."""

from dataclasses import dataclass

from ravine.core.section import Section


@dataclass(frozen=True)
class Maps(Section):
    pass
