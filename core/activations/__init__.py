"""The Activations section of a scene: rows of untrained networks, and what is fed to them."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from ravine.core.activations.as_is import ROW_INITIALIZERS, AsIs
from ravine.core.base.notation import format_number
from ravine.core.network.model.activation_functions import NONLINEARITIES, Activation
from ravine.core.network.model.initializers import Initializer, Normal
from ravine.core.network.model.settings import BranchScale, LayerSettings, Residual, UsesNorm
from ravine.core.network.training_settings import MAX_LAYERS, Training, TrainingRun
from ravine.core.optimizers.runs import Colour, with_colours
from ravine.core.settings.catalog import Chosen, Part
from ravine.core.settings.parameters import Choice, Flag, Number, Seed, Text
from ravine.core.settings.section import Section, Tables

MAX_ROWS = 12

INITIALIZER = Part("How the weights are drawn.", ROW_INITIALIZERS)


@dataclass(frozen=True)
class Row(LayerSettings):
    initializer: Annotated[Chosen[Initializer], INITIALIZER] = field(default=Chosen.of(Normal()))
    activation: Activation = "sigmoid"
    batch_norm: UsesNorm = False
    layer_norm: UsesNorm = field(default=False, kw_only=True)
    rms_norm: UsesNorm = field(default=False, kw_only=True)
    residual: Residual = field(default="off", kw_only=True)
    branch_scale: BranchScale = field(default=1.0, kw_only=True)
    label: Annotated[str, Text("Its name in figures.", 100)] = ""
    visible: Annotated[bool, Flag("A hidden row is left out of figures and tables.")] = True
    colour: Colour = None

    def describe(self) -> str:
        """Such as `normal, std 0.01, sigmoid`."""
        words = [self._describe_initializer(), NONLINEARITIES[self.activation].title]
        return ", ".join(words + self.describe_layers())

    @property
    def title(self) -> str:
        return self.label.strip() or self.describe()

    @property
    def model_title(self) -> str:
        """Its title with a user's model, to which only the initializer matters."""
        if self.initializer.kind is AsIs:
            return self.label.strip() or "as it is"  # not translated: it becomes a run's label
        return self.label.strip() or self._describe_initializer()

    def _describe_initializer(self) -> str:
        settings = (
            f"{key} {format_number(value, 3)}"
            for key, value in self.initializer.settings
            if (key, value) != ("gain", 1)
        )
        return ", ".join([self.initializer.name, *settings])


def _row(initializer: str, activation: str, **settings: Any) -> Row:
    return Row().edit(initializer=initializer, activation=activation, **settings)


CLASSIC = (
    _row("normal", "sigmoid", std=1, colour=17),
    _row("normal", "sigmoid", std=0.01, colour=9),
    _row("xavier", "sigmoid", colour=1),
    _row("he", "relu", colour=2),
)
AS_IS_ROW = Row().edit(initializer=AsIs.name)
MODEL_ROWS = with_colours((AS_IS_ROW, _row("xavier", "sigmoid"), _row("he", "sigmoid")))

LAYERS = Number(
    "How many layers the signal passes.",
    1,
    MAX_LAYERS,
    slider=(1, MAX_LAYERS),
    log=True,
    whole=True,
)
WIDTH = Number("The units in each layer.", 1, 4096, slider=(10, 1000), log=True, whole=True)
SAMPLES = Number(
    "How many inputs are sent in.", 1, 100_000, slider=(10, 10_000), log=True, whole=True
)
INPUT = Choice("Standard normal noise, or the Data tab's training rows.", ("noise", "data"))
AXES = Choice(
    "Whether a row's histograms share their axes, or each is stretched to fill its own.",
    ("shared", "own"),
    folded=True,
)
THEORY = Flag("Draws what theory predicts for a very wide network.", folded=True)
MODEL = Text("A key of a plug-in's MODELS. Without one, the rows use Ravine's own layers.")
BLOCK = Text(
    "The module of that model whose layers are shown. Without one, the whole model is.", 500
)
INSPECTOR = Flag(
    "Explains one layer of one row: its weights, its inputs and its units.", folded=True
)
INSPECTED_ROW = Number("The row that the inspector explains.", 1, MAX_ROWS, whole=True, folded=True)
INSPECTED_LAYER = Number(
    "The layer that the inspector explains.", 1, 10_000, whole=True, folded=True
)


@dataclass(frozen=True)
class Activations(Section):
    layers: Annotated[int, LAYERS] = 5
    width: Annotated[int, WIDTH] = 100
    samples: Annotated[int, SAMPLES] = 1000
    seed: Seed = 0
    input: Annotated[str, INPUT] = "noise"
    theory: Annotated[bool, THEORY] = True
    axes: Annotated[str, AXES] = "shared"
    rows: Annotated[tuple[Row, ...], Tables("The networks to compare.", Row, MAX_ROWS)] = CLASSIC
    model: Annotated[str, MODEL] = ""
    block: Annotated[str, BLOCK] = ""
    inspector: Annotated[bool, INSPECTOR] = False
    inspected_row: Annotated[int, INSPECTED_ROW] = 1
    inspected_layer: Annotated[int, INSPECTED_LAYER] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        rows = with_colours(self.rows)
        usual, other = (MODEL_ROWS, CLASSIC) if self.model else (CLASSIC, MODEL_ROWS)
        if rows == other:  # the default rows follow the model
            rows = usual
        object.__setattr__(self, "rows", rows)

    def as_training(self, training: Training) -> Training:
        """With a run of Adam for each visible row; SGD would need a tuned lr for each."""
        rows = [row for row in self.rows if row.visible]
        runs = [TrainingRun().edit(**row.values() | {"label": row.title}) for row in rows]
        return training.edit(hidden=[self.width] * self.layers, runs=runs, chosen=1)
