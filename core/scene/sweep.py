"""A sweep: one setting moves through a range while the others stay the same."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ravine.core.base.errors import BadInput, under, unknown
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number, parse_number
from ravine.core.landscape.race import race
from ravine.core.optimizers.runs import labels
from ravine.core.scene import TAB_OF, Scene
from ravine.core.settings.parameters import Number, fold


@dataclass(frozen=True)
class SweptSetting:
    name: str  # "rotation", "Adam.lr", "row2.std"
    place: tuple[str | int, ...]
    key: str
    number: Number | None  # None for the start, which is a point

    @property
    def title(self) -> str:
        owner = (
            tr("Row {number}", number=int(self.place[-1]) + 1)
            if "rows" in self.place
            else self.name.rpartition(".")[0]
        )
        return f"{owner} {tr(self.key.replace('_', ' '))}".strip()

    def usual_range(self, scene: Scene) -> tuple[str, str]:
        value = scene.nested(self.place).values()[self.key]
        if self.number is None:
            left, right, _, _ = scene.landscape.bounds
            return format_value(value), format_value((left + right - value[0], value[1]))
        assert self.number.slider is not None
        low, high = self.number.slider
        if self.key == "lr" and value:
            low, high = value / 10, value * 1.1
        elif self.key == "std":
            low, high = 0.005, 2.0  # from collapsed to saturated, at the usual widths
        return format_value(low), format_value(high)

    def parse(self, text: str) -> Any:
        if self.number is not None:
            return parse_number(text, whole=self.number.whole)
        return [parse_number(part) for part in text.strip("() ").split(";" if ";" in text else ",")]

    def put(self, scene: Scene, value: Any) -> Scene:
        change = {self.key: value}
        if self.key == "rotation":
            change = scene.landscape.turned_to(value)
        return scene.put(self.place, change)


@dataclass(frozen=True, eq=False)
class Sweep:
    setting: SweptSetting
    first: Any
    last: Any

    @classmethod
    @under("sweep")
    def parse(cls, text: str, scene: Scene) -> "Sweep":
        """Read text such as `lr=0.1:1`, `Adam.beta1=0:0.99` or `start=-7,2:7,2`."""
        name, _, span = text.rpartition("=")
        if not name or span.count(":") != 1:
            raise BadInput(tr("must be SETTING=FROM:TO, such as lr=0.1:1 or start=-7,2:7,2"))
        known = settings(scene)
        if not known:
            raise BadInput(tr("nothing can be swept in the {view} view", view=scene.view))
        exact = [setting for setting in known if fold(setting.name) == fold(name)]
        matches = exact or [setting for setting in known if fold(setting.key) == fold(name)]
        if not matches:
            raise unknown("setting", name, [setting.name for setting in known])
        sweep = cls(matches[0], *map(matches[0].parse, span.split(":")))
        for end in (sweep.first, sweep.last):
            sweep.setting.put(scene, end)
        return sweep

    def at(self, scene: Scene, fraction: float) -> Scene:
        """Return the scene at this fraction of the sweep, with the value in its title."""
        number, first, last = self.setting.number, self.first, self.last
        if number and number.log and min(first, last) > 0:
            value = first ** (1 - fraction) * last**fraction
        else:
            value = (np.multiply(first, 1 - fraction) + np.multiply(last, fraction)).tolist()
        if number:
            value = min(max(value, min(first, last)), max(first, last))
            value = round(value) if number.whole else value
        title = f"{self.setting.title} = {format_value(value)}"
        title = f"{title} · {scene.title}" if scene.title else title
        return self.setting.put(_held(self, scene), value).edit(title=title[:200])


@lru_cache(maxsize=2)
def _held(sweep: Sweep, scene: Scene) -> Scene:
    """The scene with one view for the whole sweep, which frames the paths at both of its ends."""
    if scene.view == "3d":
        return scene.put(("landscape",), {"fit": False})
    if scene.view not in ("paths", "grid", "stability") or not scene.landscape.fit:
        return scene
    ends = [
        race(sweep.setting.put(scene, end).landscape).bounds for end in (sweep.first, sweep.last)
    ]
    (left, _, bottom, _), (_, right, _, top) = np.min(ends, axis=0), np.max(ends, axis=0)
    return scene.put(("landscape",), {"bounds": (left, right, bottom, top)})


def settings(scene: Scene) -> list[SweptSetting]:
    """List what can be swept in the scene's view. The chosen run's settings come first."""
    owners: list[tuple[str, tuple[str | int, ...]]]
    if TAB_OF[scene.view] == "landscape":
        runs, chosen = scene.landscape.runs, scene.landscape.chosen - 1
        order = sorted(range(len(runs)), key=lambda index: index != chosen)
        names = labels(runs)
        owners = [(f"{names[i]}.", ("landscape", "runs", i)) for i in order if runs[i].visible]
        owners.append(("", ("landscape",)))
    elif TAB_OF[scene.view] == "activations":
        rows = range(len(scene.activations.rows))
        owners = [
            *((f"row{i + 1}.", ("activations", "rows", i)) for i in rows),
            ("", ("activations",)),
        ]
    else:
        return []
    return [
        SweptSetting(prefix + key, place, key, parameter if isinstance(parameter, Number) else None)
        for prefix, place in owners
        for key, parameter in scene.nested(place).parameters().items()
        if key == "start" or (isinstance(parameter, Number) and parameter.slider)
    ]


def format_value(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(format_number(number, 3) for number in value)
    return str(value) if isinstance(value, int) else format_number(value, 3)
