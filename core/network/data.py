"""The Data section of a scene."""

from dataclasses import dataclass

from ravine.core.section import Section


@dataclass(frozen=True)
class Data(Section):
    pass
