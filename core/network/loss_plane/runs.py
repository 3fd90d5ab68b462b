"""The loss landscapes of a Training section's runs, each on a plane of its own."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

from ravine.core.base.cache import Cache
from ravine.core.base.cost import Cost
from ravine.core.base.display import ShownAsPicture
from ravine.core.base.endings import describe
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, silent, waiting
from ravine.core.base.summary import Column, Summary
from ravine.core.network.comparison import RunInputs, kept_paths, run_inputs
from ravine.core.network.data import Data
from ravine.core.network.dataset import Dataset, data_cost, prepare
from ravine.core.network.loss_plane.given import GivenRun, find_run
from ravine.core.network.loss_plane.one_run import plane_cost, plane_of_run
from ravine.core.network.loss_plane.plane import LossPlane
from ravine.core.network.model.losses import make_loss
from ravine.core.network.shape import Shape
from ravine.core.network.training import check_runs
from ravine.core.network.training.costs import (
    RunCost,
    fitting_at_once,
    refuse_if_too_large,
    together,
)
from ravine.core.network.training.history import SAMPLE
from ravine.core.network.training.snapshots import Snapshots, snapshot_interval
from ravine.core.network.training_settings import Training, TrainingRun
from ravine.core.optimizers.runs import MAX_RUNS, labels
from ravine.core.parallel.tasks import Update, run_labelled_tasks
from ravine.core.parallel.workers import executor_or_workers

PlaneInputs = tuple[RunInputs, str]  # with the kind of directions

_planes = Cache[LossPlane](2 * MAX_RUNS)


class Measure(NamedTuple):
    loss: str = ""  # its title; empty for a user's own function
    rows: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class LossPlanes(ShownAsPicture):
    data: Data
    training: Training
    inputs: Mapping[str, PlaneInputs]  # of the visible runs, by label
    known: Mapping[PlaneInputs, LossPlane]
    stride: int  # steps between the points of a path that did not end early
    measure: Measure
    given: GivenRun | None = None  # this keeps a run from Python in GIVEN_RUNS

    def __getstate__(self) -> dict[str, object]:
        """Another process gets the planes, but not a user's model."""
        return vars(self) | {"given": None}

    def __repr__(self) -> str:
        return tr("The loss landscape of {names}", names=", ".join(self.inputs))

    @property
    def measured(self) -> str:
        """What the loss is, in words."""
        loss, rows = self.measure
        if not loss:
            return tr("loss that your function gives")
        return tr("{loss} on {count:,} training rows", loss=tr(loss), count=rows)

    @property
    def planes(self) -> list[LossPlane | None]:
        """The plane of each visible run, or None if it has none yet."""
        return [self.known.get(inputs) for inputs in self.inputs.values()]

    @property
    def runs(self) -> list[tuple[str, TrainingRun, LossPlane | None]]:
        runs = self.training.shown_runs()
        return [(label, runs[label], self.known.get(x)) for label, x in self.inputs.items()]

    @property
    def shown(self) -> list[tuple[str, TrainingRun, LossPlane | None]]:
        """The run that `plane.run` names or, if that is not a visible run, all of them."""
        number = self.training.plane.run
        alone = labels(self.training.runs)[number - 1 : number] if number else []
        return [entry for entry in self.runs if entry[0] in alone] or self.runs

    def restyled(self, data: Data, training: Training) -> Self:
        """Take the names, colours, order and camera of settings that need no other planes."""
        if training == self.training:
            return self
        return replace(self, training=training, inputs=plane_inputs(data, training))

    def seen_with(self, training: Training) -> Self:
        """Keep the runs, but take the camera and the shown run of these settings."""
        old = self.training.plane
        plane = replace(training.plane, directions=old.directions, source=old.source)
        if plane == self.training.plane:
            return self
        return replace(self, training=replace(self.training, plane=plane))

    def summary(self) -> Summary:
        columns = (
            Column("run", tr("run")),
            Column("first_loss", tr("first loss")),
            Column("final_loss", tr("final loss")),
            Column("variance_share", tr("variance in the plane"), percent=True),
            Column("outcome", tr("outcome")),
        )
        cells = tuple(
            (
                label,
                float(plane.losses[0]) if len(plane.losses) else None,
                None if plane.ending else float(plane.losses[-1]),
                float(plane.variance_fraction),
                describe(plane.ending, tr("finished")),
            )
            for label, _, plane in self.runs
            if plane
        )
        caption = tr(
            "The loss at both ends of each path ({measured}), and the fraction of the path's "
            "variance that lies in its plane.",
            measured=self.measured,
        )
        return Summary(columns, cells, caption)

    def rows(self) -> Iterator[tuple[object, ...]]:
        yield "run", "step", "x", "y", "loss", "variance_share"
        for label, _, plane in self.runs:
            if plane:
                columns = plane.steps.tolist(), *plane.points.T.tolist(), plane.losses.tolist()
                yield from (
                    (label, *row, plane.variance_fraction) for row in zip(*columns, strict=True)
                )


@dataclass(frozen=True, eq=False)
class _Task:
    inputs: PlaneInputs
    path: Snapshots | None  # if the run has just been trained for its curves


def plane_inputs(data: Data, training: Training) -> dict[str, PlaneInputs]:
    """Everything that each visible run's plane depends on, by its label."""
    if source := training.plane.source:
        first = list(training.shown_runs())[:1]
        return dict.fromkeys(first, ((source, Training()), training.plane.directions))
    return {name: (x, training.plane.directions) for name, x in run_inputs(data, training).items()}


def planes_cost(data: Data, training: Training) -> Cost:
    if training.plane.source:
        return Cost()
    return data_cost(data) + _cost(Shape.estimated(data, training), data, training)[0]


def _cost(shape: Shape, data: Data, training: Training) -> tuple[Cost, int]:
    """The cost of all the visible runs, and how many of them may be computed at once."""
    inputs = run_inputs(data, training)
    each = [
        plane_cost(RunCost(shape, training, run), bool(kept_paths.peek(inputs[label])))
        for label, run in training.shown_runs().items()
    ]
    return together(each, shape), fitting_at_once(each)


def loss_planes(
    data: Data, training: Training, report: Report = silent, *, executor: Executor | None = None
) -> LossPlanes:
    """Compute the loss plane of each visible run, on all the cores or on `executor`.

    `report` gets the LossPlanes so far.
    """
    if training.plane.source:
        return planes_of_given(find_run(training.plane.source), data, training, report)
    dataset, inputs = prepare(data, waiting(report, 0)), plane_inputs(data, training)
    shape = Shape.of(dataset, training)
    check_runs(shape, training)
    cost, workers = _cost(shape, data, training)
    refuse_if_too_large(cost)
    loss = make_loss(training.loss, dataset.classes).title
    measure = Measure(loss, min(len(dataset.train_y), SAMPLE))
    stride = snapshot_interval(training.steps, shape.weights)
    known = {x: plane for x in inputs.values() if (plane := _planes.peek(x))}

    def so_far() -> LossPlanes:
        return LossPlanes(data, training, inputs, known.copy(), stride, measure)

    def collect(done: float, updates: list[Update[_Task]]) -> None:
        for update in updates:
            if update.result:
                known[update.item.inputs] = update.result
                if update.ended:
                    _planes.keep(update.item.inputs, update.result)
        report(done, so_far() if updates else None)

    shown_first = [label for label, _, _ in so_far().shown] + list(inputs)
    if missing := {inputs[label]: label for label in shown_first if inputs[label] not in known}:
        report(0, so_far())
        with executor_or_workers(executor, workers) as pool:
            tasks = {_Task(x, kept_paths.peek(x[0])): label for x, label in missing.items()}
            run_labelled_tasks(partial(_compute, dataset), tasks, collect, pool, head_start=True)
    return so_far()


def planes_of_given(run: GivenRun, data: Data, training: Training, report: Report) -> LossPlanes:
    """The plane of a run that was trained elsewhere. Its steps count checkpoints."""
    inputs = plane_inputs(data, training)

    def result(plane: LossPlane) -> LossPlanes:
        known = dict.fromkeys(inputs.values(), plane)
        return LossPlanes(data, training, inputs, known, 1, Measure(), run)

    def report_result(done: float, partial: object = None) -> None:
        report(done, result(partial) if isinstance(partial, LossPlane) else None)

    return result(run.plane(training.plane.directions, report_result))


def _compute(dataset: Dataset, task: _Task, report: Report) -> LossPlane:
    (_, training), directions = task.inputs
    return plane_of_run(dataset, training, directions, report, task.path)
