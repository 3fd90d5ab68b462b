"""A change of a scene's settings, written as TOML lines such as `training.runs.1.lr = 0.1`."""

import tomllib
from collections.abc import Mapping
from typing import Any

from ravine.core.base.errors import BadInput, under
from ravine.core.base.language import tr
from ravine.core.landscape.settings import Landscape
from ravine.core.scene import TAB_OF, Scene
from ravine.core.settings.section import Section, Tables

EXAMPLES = {
    "landscape": "landscape.runs.1.lr = 0.1",
    "activations": 'activations.rows.1.activation = "relu"',
    "data": 'data.preprocess = "whiten"',
    "training": "training.runs.1.lr = 0.1",
    "search": "search.steps = 300",
}


def example_change(scene: Scene) -> str:
    return EXAMPLES[TAB_OF[scene.view]]


def changed(scene: Scene, change: str) -> Scene:
    """The scene after a change. The entries of a list are counted from 1."""
    advice = tr(
        "Write one setting on each line, with its whole key: {example}",
        example=example_change(scene),
    )
    try:
        table = tomllib.loads(change)
    except (ValueError, RecursionError):
        raise BadInput(advice) from None
    if not table.keys() <= scene.parameters().keys():
        raise BadInput(advice)
    edited: Scene = _edited(scene, table)
    if not set(edited.data.files()) <= set(scene.data.files()):
        raise BadInput(tr("A change cannot open another data file."))
    return edited


def _edited(section: Section, table: Mapping[str, Any]) -> Any:
    values, parameters = dict(table), section.parameters()
    for key, value in table.items():
        old = getattr(section, key) if key in parameters and hasattr(section, key) else None
        with under(key):
            if isinstance(value, Mapping) and isinstance(old, Section):
                values[key] = _edited(old, value)
            elif isinstance(value, Mapping) and isinstance(parameters.get(key), Tables):
                values[key] = _edited_entries(getattr(section, key), value)
    if isinstance(section, Landscape) and "rotation" in values and "rotation" in parameters:
        # As in the window, the start turns with the bowl.
        values = section.turned_to(section.edit(**values).values()["rotation"]) | values
    return section.edit(**values)


def _edited_entries(entries: tuple[Section, ...], table: Mapping[str, Any]) -> list[Section]:
    numbered = {str(number): entry for number, entry in enumerate(entries, 1)}
    for number, value in table.items():
        if number not in numbered or not isinstance(value, Mapping):
            problem = tr("Give a number from 1 to {count}, and then a key.", count=len(entries))
            raise BadInput(problem, number)
        with under(number):
            numbered[number] = _edited(numbered[number], value)
    return list(numbered.values())
