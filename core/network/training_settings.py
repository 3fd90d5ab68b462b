"""The Training section of a scene."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.landscape.problem import Steps
from ravine.core.network.model.activation_functions import NONLINEARITIES, Activation
from ravine.core.network.model.initializers import INITIALIZERS, He, Initializer
from ravine.core.network.model.losses import KINDS
from ravine.core.network.model.network import Architecture
from ravine.core.network.model.settings import (
    LAYER_KEYS,
    BranchScale,
    LayerSettings,
    Residual,
    UsesNorm,
)
from ravine.core.network.plane_settings import PlaneSettings
from ravine.core.network.tuning_record import TuningRecord
from ravine.core.optimizers import OPTIMIZERS, Adam
from ravine.core.optimizers.runs import MAX_RUNS, Run, RunList, labels, renumbered
from ravine.core.optimizers.schedules import MAX_STEPS
from ravine.core.rule import LineSearchOptimizer, Optimizer
from ravine.core.settings.catalog import Chosen, Part
from ravine.core.settings.parameters import MAX_SEED, Choice, Flag, Number, Numbers, Seed
from ravine.core.settings.section import Table, Tables

CLASSIC = ("SGD", "Momentum", "AdaGrad", "Adam")
LOSSES = tuple(KINDS)
MAX_LAYERS = 200
MAX_WIDTH = 10_000
MAX_BATCH = 100_000
MAX_SEEDS = 20
SHARED = "shared"


def _penalty(meaning: str, label: str, slider: tuple[float, float]) -> Number:
    return Number(meaning, 0, 1e6, slider=slider, log=True, label=label, folded=True)


L2 = _penalty("Weight decay: adds ½·λ·Σw² to the loss, so weights stay small.", "L2", (1e-6, 1))
L1 = _penalty("Adds λ·Σ|w| to the loss, which drives most weights to zero.", "L1", (1e-7, 0.1))
MAX_NORM = Number(
    "After each update, a unit's incoming weights are scaled back to this length if longer.",
    0,
    1e6,
    above=True,
    slider=(0.1, 10),
    log=True,
    unset="off",
    label="max-norm",
    folded=True,
)
DROPOUT = Number(
    "The fraction of hidden units that is set to zero at each training step.",
    0,
    1,
    below=True,
    slider=(0, 0.9),
    folded=True,
)
DROPOUT_MODE = Choice(
    "Inverted scales the kept units up while training; vanilla scales all down at evaluation.",
    ("inverted", "vanilla"),
    folded=True,
)
OWN_ACTIVATION = Choice(
    "This run's own activation function, in place of the one that the runs share.",
    (SHARED, *NONLINEARITIES),
    folded=True,
)
HIDDEN = Numbers(
    "The number of units in each hidden layer, from the input on.",
    Number("", 1, MAX_WIDTH, whole=True),
    most=MAX_LAYERS,
)
LOSS = Choice(
    "What training minimizes: softmax cross-entropy, the hinge loss, one sigmoid per attribute "
    "(for digits: even, large, prime), softmax over a tree of the classes, or the squared error. "
    "Auto is softmax for classes, and the squared error for numbers.",
    ("auto", *LOSSES),
)
STOP_AT = Number(
    "Ends this run early, as Stop does. Its schedule still spans all the steps.",
    0,
    MAX_STEPS,
    slider=(0, 2000),
    whole=True,
    unset="off",
    label="stop at step",
    folded=True,
)
SEEDS = Number(
    "How many times each run is trained, each time with the next seed. "
    "The curves then show the mean, and a band from the lowest value to the highest.",
    1,
    MAX_SEEDS,
    slider=(1, 10),
    whole=True,
    folded=True,
)
SEARCHED = Number("The run whose settings a search varies.", 1, MAX_RUNS, whole=True)
LOG_LOSS = Flag("Draws the loss on a log axis, where small losses can be told apart.", folded=True)
SHARPNESS = Flag(
    "Also measures the largest eigenvalue of the loss's Hessian, which makes training slower.",
    folded=True,
)
PLOT = Choice(
    "What is plotted beside the loss. The update ratio is the length of an update over that of the "
    "parameters. Sharpness is the largest curvature of the loss, and takes time to measure.",
    ("accuracy", "lr", "grad-norm", "weight-norm", "update-ratio", "sharpness"),
    folded=True,
)
BATCH_SIZE = Number(
    "How many training rows each update sees.",
    1,
    MAX_BATCH,
    slider=(1, 1024),
    log=True,
    whole=True,
)


@dataclass(frozen=True)
class TrainingRun(LayerSettings, Run):
    optimizer: Annotated[Chosen[Optimizer], Part("The update rule.", OPTIMIZERS)] = field(
        default=Chosen.of(Adam())
    )
    initializer: Annotated[
        Chosen[Initializer], Part("How the first weights are drawn.", INITIALIZERS, folded=True)
    ] = field(default=Chosen.of(He()))
    activation: Annotated[str, OWN_ACTIVATION] = SHARED
    batch_norm: UsesNorm = False
    layer_norm: UsesNorm = field(default=False, kw_only=True)
    rms_norm: UsesNorm = field(default=False, kw_only=True)
    residual: Residual = field(default="off", kw_only=True)
    branch_scale: BranchScale = field(default=1.0, kw_only=True)
    l2: Annotated[float, L2] = 0.0
    l1: Annotated[float, L1] = 0.0
    max_norm: Annotated[float | None, MAX_NORM] = None
    dropout: Annotated[float, DROPOUT] = 0.0
    dropout_mode: Annotated[str, DROPOUT_MODE] = "inverted"
    stop_at: Annotated[int | None, STOP_AT] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if issubclass(self.optimizer.kind, LineSearchOptimizer):
            problem = tr(
                "{name} works on surfaces only, and cannot train a network",
                name=self.optimizer.name,
            )
            raise BadInput(problem, "optimizer")

    def describe(self, without: Collection[str] = ()) -> str:
        words = [super().describe((*without, *LAYER_KEYS)), *self.describe_layers()]
        return ", ".join(filter(None, words))


@dataclass(frozen=True)
class Training(RunList):
    hidden: Annotated[tuple[int, ...], HIDDEN] = (100, 100, 100, 100)
    activation: Activation = "relu"
    loss: Annotated[str, LOSS] = "auto"
    batch_size: Annotated[int, BATCH_SIZE] = 128
    steps: Steps = 2000
    seed: Seed = 0
    seeds: Annotated[int, SEEDS] = field(default=1, kw_only=True)
    chosen: Annotated[
        int, Number("The run whose histograms are shown.", 1, MAX_RUNS, whole=True)
    ] = 1
    searched: Annotated[int, SEARCHED] = 1
    log_loss: Annotated[bool, LOG_LOSS] = False
    plot: Annotated[str, PLOT] = field(default="accuracy", kw_only=True)
    sharpness: Annotated[bool, SHARPNESS] = field(default=False, kw_only=True)
    plane: Annotated[PlaneSettings, Table("", PlaneSettings)] = field(default_factory=PlaneSettings)
    tuned: Annotated[TuningRecord, Table("", TuningRecord)] = field(
        default_factory=TuningRecord, kw_only=True
    )
    runs: Annotated[
        tuple[TrainingRun, ...], Tables("The networks that train.", TrainingRun, MAX_RUNS)
    ] = tuple(TrainingRun().edit(optimizer=name) for name in CLASSIC)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "searched", max(1, min(self.searched, len(self.runs))))

    def edit(self, /, **changes: Any) -> Self:
        """The loss plane and the search keep pointing at the same runs when the list changes."""
        edited = super().edit(**changes)
        if "runs" in changes and "plane" not in changes:
            shown = renumbered(self.plane.run, self.runs, edited.runs)
            edited = replace(edited, plane=replace(self.plane, run=shown))
        if "runs" in changes and "searched" not in changes:
            edited = replace(
                edited, searched=renumbered(self.searched, self.runs, edited.runs) or 1
            )
        return edited

    def write(self) -> dict[str, Any]:
        table = super().write()
        if self.tuned == TuningRecord():
            del table["tuned"]
        return table

    @property
    def measures_sharpness(self) -> bool:
        return self.sharpness or self.plot == "sharpness"

    @property
    def seed_values(self) -> tuple[int, ...]:
        """The seeds that every run is trained with. They count up from `seed`."""
        return tuple((self.seed + k) % (MAX_SEED + 1) for k in range(self.seeds))

    def activation_of(self, run: TrainingRun) -> str:
        return self.activation if run.activation == SHARED else run.activation

    def architecture(self, run: TrainingRun) -> Architecture:
        layers = run.architecture(self.hidden, self.activation_of(run))
        return replace(layers, dropout=run.dropout, inverted_dropout=run.dropout_mode == "inverted")

    def last_step(self, run: TrainingRun) -> int:
        return self.steps if run.stop_at is None else min(run.stop_at, self.steps)

    def shown_runs(self) -> dict[str, TrainingRun]:
        """The visible runs, by label."""
        named = zip(labels(self.runs), self.runs, strict=True)
        return {label: run for label, run in named if run.visible}

    def single_run(self, run: TrainingRun) -> "Training":
        """Keep one run and one seed, and reset what does not affect the numbers: a cache key."""
        bare = replace(run, label="", visible=True, colour=1, activation=SHARED)
        plain = replace(self, chosen=1, searched=1, log_loss=False, plane=PlaneSettings())
        plain = replace(plain, plot="accuracy", sharpness=self.measures_sharpness)
        plain = replace(plain, seeds=1, tuned=TuningRecord())
        return replace(plain, activation=self.activation_of(run), runs=(bare,))
