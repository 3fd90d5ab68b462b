"""The layers of all the rows of an Activations section."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from ravine.core.activations import MAX_ROWS, Activations, Row
from ravine.core.activations.as_is import AsIs
from ravine.core.activations.propagation import COMPARED, Profile
from ravine.core.activations.theory import Prediction, predict
from ravine.core.activations.untrained import noise, propagate, propagation_cost
from ravine.core.activations.user_models import Probed, UserModel, find_model
from ravine.core.activations.verdicts import Verdict, judge
from ravine.core.activations.wording import headline, reasons
from ravine.core.base.cache import Cache
from ravine.core.base.cost import Cost
from ravine.core.base.display import ShownAsPicture
from ravine.core.base.errors import BadInput
from ravine.core.base.language import in_english, tr, tr_count, translatable
from ravine.core.base.processor import one_blas_thread
from ravine.core.base.progress import Report, silent, subtask, waiting
from ravine.core.base.summary import Cell, Column, Summary
from ravine.core.elementwise import Array
from ravine.core.network.data import Data
from ravine.core.network.data.sources import dataset_key, estimated_shape
from ravine.core.network.dataset import data_cost, prepare
from ravine.core.network.model.activation_functions import NONLINEARITIES
from ravine.core.network.model.network import Architecture
from ravine.core.settings.colour import RunColour

ADVICE = translatable("Lower the layers, the width or the samples, or hide some rows.")

DRAFT_VALUES = 6400  # in each layer; they are enough for the shape of a histogram

Measured = tuple[Profile, tuple[Prediction, ...]]

_measured = Cache[Measured](3 * MAX_ROWS)


@dataclass(frozen=True, eq=False)
class RowResult:
    number: int  # the row's place in the scene, from 1
    row: Row
    profile: Profile
    predictions: tuple[Prediction, ...] = ()
    probed: Probed | None = None  # if the row is of a user's model

    @cached_property
    def verdict(self) -> Verdict:
        return self.probed.verdict if self.probed else judge(self.profile)

    @property
    def title(self) -> str:
        return self.row.model_title if self.probed else self.row.title

    @property
    def colour(self) -> RunColour:
        return self.row.colour or 1

    @property
    def limits(self) -> tuple[float, float] | None:
        """Where the outputs of all its layers saturate."""
        return None if self.probed else NONLINEARITIES[self.row.activation].limits


@dataclass(frozen=True, eq=False, repr=False)
class Survey(ShownAsPicture):
    activations: Activations
    data: Data
    samples: int  # fewer than were asked for, where the data has no more
    findings: tuple[RowResult, ...]  # of the visible rows
    model: UserModel | None = None  # this keeps a model from Python in MODELS

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each layer, which is the same in all the rows."""
        if not self.activations.model:
            return tuple(
                tr("layer {number}", number=number + 1) for number in range(self.activations.layers)
            )
        return tuple(x.name for first in self.findings[:1] for x in first.profile.layers)

    @property
    def blocks(self) -> tuple[str, ...]:
        """The modules of a user's model that can be opened."""
        return next((found.probed.blocks for found in self.findings if found.probed), ())

    @property
    def verdict(self) -> Verdict:
        """The verdict of the first row."""
        if not self.findings:
            raise BadInput(tr("There is no verdict, because no row is visible."))
        return self.findings[0].verdict

    def __getstate__(self) -> dict[str, object]:
        """Another process gets the numbers, but not the model."""
        return vars(self) | {"model": None}

    def __repr__(self) -> str:
        rows = (f"{x.title}: {headline(x.verdict)} ({reasons(x.verdict)})" for x in self.findings)
        return "\n".join([self.describe(), *rows])

    def describe(self) -> str:
        section = self.activations
        if section.model:
            if not (probed := next((x.probed for x in self.findings), None)):
                return section.model
            if not probed.counted:
                return str(probed.subject)
            return tr(
                "{model}; histograms of {count:,} random values",
                model=probed.subject,
                count=probed.counted,
            )
        layers = tr_count("{count} layer", "{count} layers", section.layers)
        if section.input == "data":
            words = translatable("{count:,} rows of {data} through {layers} of width {width:,}")
        else:
            words = translatable(
                "{count:,} standard normal samples through {layers} of width {width:,}"
            )
        return tr(
            words, count=self.samples, data=self.data.caption, layers=layers, width=section.width
        )

    def summary(self) -> Summary:
        columns = (
            Column("row", tr("row")),
            Column("first_std", tr("first std")),
            Column("last_std", tr("last std")),
            Column("first_grad_std", tr("first grad")),
            Column("last_grad_std", tr("last grad")),
            Column("verdict", tr("verdict")),
        )
        cells: list[tuple[Cell, ...]] = []
        for found in self.findings:
            ends = found.profile.layers[0], found.profile.layers[-1]
            stds = *(x.output.std for x in ends), *(x.gradient.std for x in ends)
            cells.append((found.title, *stds, headline(found.verdict)))
        caption = tr(
            "The standard deviations of the outputs and the gradients, in the first and the last "
            "layer: {inputs}.",
            inputs=self.describe(),
        )
        return Summary(columns, tuple(cells), caption)

    def rows(self) -> Iterator[tuple[object, ...]]:
        yield "row", "layer", "mean", "std", "saturated", "dead", "grad_std", "name"
        with in_english():
            names = self.names
        for finding in self.findings:
            layers = zip(names, finding.profile.layers, strict=True)
            for number, (name, layer) in enumerate(layers, 1):
                measures = layer.output.mean, layer.output.std, layer.saturated, layer.dead
                yield finding.number, number, *measures, layer.gradient.std, name


def survey(
    activations: Activations,
    data: Data,
    report: Report = silent,
    *,
    gradients: bool = True,
    draft: bool = False,
    theory: bool = True,
) -> Survey:
    """Only the rows whose own settings have changed are computed again.

    Without `gradients`, the gradient has its std but no histograms, which saves time.
    A `draft` measures the rows that have changed on the first few samples only.
    Without `theory`, those rows get no predictions.
    """
    if activations.model:
        return survey_of_model(find_model(activations.model), activations, data, report)
    if any(row.visible and row.initializer.kind is AsIs for row in activations.rows):
        problem = tr(
            "'as-is' keeps the weights of your own model. Choose a model, or an initializer."
        )
        raise BadInput(problem, "activations.rows")
    most = max(DRAFT_VALUES // activations.width, COMPARED) if draft else None
    source, x = input_of(activations, data, report, most)
    samples, used = activations.samples if activations.input == "noise" else len(x), x[:most]
    findings = []
    with one_blas_thread():
        for number, row, part in _visible_rows(activations, report):
            architecture, seed = architecture_of(activations, row), activations.seed
            key = source, architecture, seed
            measure = partial(_measure, architecture, used, seed, gradients, theory, part)
            measured = (
                _measured.peek((key, True, samples, True))
                or _measured.peek((key, gradients, samples, True))
                or _measured.get((key, gradients, len(used), theory), measure)
            )
            findings.append(RowResult(number, row, *measured))
    return Survey(activations, data, samples, tuple(findings))


def survey_of_model(
    model: UserModel, activations: Activations, data: Data, report: Report
) -> Survey:
    findings = []
    for number, row, part in _visible_rows(activations, report):
        probed = model.probed(row.initializer.build(), activations.seed, activations.block, part)
        findings.append(RowResult(number, row, probed.profile, probed=probed))
    # Which modules run can depend on the weights, as in a mixture of experts.
    by_name = [{layer.name: layer for layer in found.profile.layers} for found in findings]
    shared = [name for first in by_name[:1] for name in first if all(name in x for x in by_name)]
    findings = [
        replace(found, profile=replace(found.profile, layers=tuple(layers[x] for x in shared)))
        for found, layers in zip(findings, by_name, strict=True)
    ]
    return Survey(activations, data, 0, tuple(findings), model)


def _visible_rows(activations: Activations, report: Report) -> Iterator[tuple[int, Row, Report]]:
    """Each visible row with its number, from 1, and the Report for its part of the work."""
    for index, row in enumerate(activations.rows):
        if row.visible:
            yield index + 1, row, subtask(report, index, len(activations.rows))


def survey_cost(activations: Activations, data: Data) -> Cost:
    """The cost of `survey`, without reading any data. That of a user's model is not known."""
    if activations.model:
        return Cost()
    if activations.input == "noise":
        values = activations.samples * activations.width
        return Cost(1e-8 * values) + _cost(activations, activations.samples, activations.width)
    (rows, features), reading = estimated_shape(data), data_cost(data)
    samples, features = min(rows, activations.samples), data.cache_key().components or features
    layers = _cost(activations, samples, features)
    return Cost(reading.seconds + layers.seconds, reading.bytes + layers.bytes)


def _cost(activations: Activations, samples: int, features: int) -> Cost:
    """The cost of all the visible rows, for an input of this shape."""
    rows = [row for row in activations.rows if row.visible and row.initializer.kind is not AsIs]
    shown = (architecture_of(activations, row) for row in rows)
    total = sum((propagation_cost(each, samples, features) for each in shown), Cost())
    return Cost(total.seconds, total.bytes + 4 * samples * features)


def architecture_of(activations: Activations, row: Row) -> Architecture:
    return _architecture(row, activations.width, activations.layers)


@lru_cache(maxsize=64)
def _architecture(row: Row, width: int, layers: int) -> Architecture:
    return row.architecture((width,) * layers, row.activation)


def _measure(
    architecture: Architecture, x: Array, seed: int, gradients: bool, theory: bool, report: Report
) -> Measured:
    profile = propagate(architecture, x, seed, gradients, report)
    return profile, predict(architecture, x, waiting(report, 1)) if theory else ()


def input_of(
    activations: Activations, data: Data, report: Report, most: int | None = None
) -> tuple[Hashable, Array]:
    """Return a cache key for the input, and the input. A job that is too large is refused.

    Of noise, only the first `most` samples are drawn.
    """
    if activations.input == "noise":
        survey_cost(activations, data).check(tr(ADVICE), "activations")
        key = seed, samples, width = activations.seed, activations.samples, activations.width
        return key, noise(seed, min(samples, most or samples), width, waiting(report, 0))
    x = prepare(data, waiting(report, 0)).train_x[: activations.samples]
    _cost(activations, *x.shape).check(tr(ADVICE), "activations")
    return (dataset_key(data), len(x)), x
