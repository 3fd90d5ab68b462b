"""The settings that a page of pictures offers. Each combination is drawn beforehand."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ravine.app.export.options import SWEEP_VALUES
from ravine.app.views import find_view
from ravine.core.base.errors import under
from ravine.core.base.language import tr
from ravine.core.network.model.activation_functions import NONLINEARITIES
from ravine.core.scene import TAB_OF, Scene
from ravine.core.scene.changes import changed
from ravine.core.scene.lessons import without_outdated_text
from ravine.core.scene.sweep import Sweep, format_value

STDS = (0.001, 0.003, 0.01, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0, 3.0)
INITIALIZERS = ("normal", "xavier", "he", "orthogonal", "zeros")
ACTIVATIONS = ("sigmoid", "tanh", "relu")
MAX_SECONDS = 30.0  # of computing, for the choices that nobody has asked for

Values = Mapping[str, object]  # by the keys of controls


@dataclass(frozen=True)
class Control:
    key: str  # in the address, and for `ravine.set`
    label: str
    options: list[tuple[object, str]]  # each value with its text
    is_slider: bool = False


@dataclass(frozen=True)
class Variant:
    scene: Scene
    values: Values = field(default_factory=dict)  # it lacks the controls that do not apply
    question: int | None = None  # the index of the question that asks for it


@dataclass(frozen=True)
class Offer:
    variants: list[Variant]  # the page opens with the first
    controls: list[Control] = field(default_factory=list)
    heading: str = ""


def offer_of(scene: Scene, sweep: str, *, brief: bool) -> Offer:
    """A `brief` offer has fewer choices, to keep a course small."""
    if sweep:
        offer = _swept(scene, sweep)
    elif TAB_OF[scene.view] == "activations" and not scene.activations.model:
        offer = _initializers(scene, brief)
    else:
        offer = Offer([Variant(scene)])
    for index, question in enumerate(scene.lesson.questions):
        if question.change.strip():
            with under(f"lesson.questions.{index + 1}.change"):
                tried = without_outdated_text(changed(scene, question.change), scene)
            offer.variants.append(Variant(tried, question=index))
    return offer


def _swept(scene: Scene, text: str) -> Offer:
    sweep = Sweep.parse(text, scene)
    setting, scenes = sweep.setting, {}
    for index in range(SWEEP_VALUES):
        each = sweep.at(scene, index / (SWEEP_VALUES - 1))
        if not scene.lesson.is_empty:
            each = without_outdated_text(each, scene)
        scenes[each.nested(setting.place).values()[setting.key]] = each
    control = Control(
        setting.key, setting.title, [(x, format_value(x)) for x in scenes], is_slider=True
    )
    return Offer([Variant(each, {setting.key: x}) for x, each in scenes.items()], [control])


def _initializers(scene: Scene, brief: bool) -> Offer:
    """One row can be changed, and the others stay for comparison."""
    rows = scene.activations.rows
    shown = [index for index, row in enumerate(rows) if row.visible]
    if not shown:
        return Offer([Variant(scene)])
    index = next((index for index in shown if rows[index].initializer.name == "normal"), shown[0])
    row = rows[index]
    own = {"initializer": row.initializer.name, "activation": row.activation}
    if row.initializer.name == "normal":
        own["std"] = row.values()["std"]
    names = list(dict.fromkeys((*INITIALIZERS, row.initializer.name)))
    stds = sorted({*STDS, row.values()["std"]} if "std" in own else STDS)
    weights: list[dict[str, object]] = [{"initializer": "normal", "std": std} for std in stds]
    weights += [{"initializer": name} for name in names[1:]]

    seconds = find_view(scene.view).cost(scene).seconds / len(shown) * len(weights)
    if seconds > MAX_SECONDS:
        return Offer([Variant(scene)])
    activations = list(dict.fromkeys((*ACTIVATIONS, row.activation)))
    if brief or seconds * len(activations) > MAX_SECONDS:
        activations = [row.activation]
    variants = [Variant(scene, own)]
    for values in (each | {"activation": name} for name in activations for each in weights):
        if values != own:
            # The row's own label would no longer be true. Its initializer keeps its other settings.
            change = {key: value for key, value in values.items() if value != own.get(key)}
            each = scene.put(("activations", "rows", index), change | {"label": ""})
            variants.append(Variant(each, values))
    titles: list[tuple[object, str]] = [(name, NONLINEARITIES[name].title) for name in activations]
    controls = [
        Control("initializer", tr("initializer"), [(name, name) for name in names]),
        Control("std", tr("std"), [(std, format_value(std)) for std in stds], is_slider=True),
        Control("activation", tr("activation"), titles),
    ]
    return Offer(variants, controls, tr("Row {number}", number=shown.index(index) + 1))
