"""Trains one run, in this process."""

from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from typing import Literal

import numpy as np

from ravine.core.base.endings import Cause, Ending
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.base.processor import one_blas_thread
from ravine.core.base.progress import Report, silent, waiting
from ravine.core.network.dataset import Dataset
from ravine.core.network.shape import Shape
from ravine.core.network.training.costs import RunCost, refuse_if_too_large
from ravine.core.network.training.history import (
    SAMPLE,
    Checkpoint,
    Evaluator,
    History,
    plan,
    sharpness_rows,
)
from ravine.core.network.training.predictor import Predictor
from ravine.core.network.training.sharpness import Sharpness
from ravine.core.network.training.trainer import Trainer
from ravine.core.network.training_settings import Training, TrainingRun
from ravine.core.rule import Halt


def train(
    dataset: Dataset,
    training: Training,
    run: TrainingRun,
    report: Report = silent,
    *,
    measure: Literal["end", "curves", "histograms"] = "curves",
    watch: Callable[[int, Predictor], None] | None = None,
    watched: Container[int] | None = None,
) -> History:
    """Train one run. `measure` chooses the last step alone, the curves, or histograms as well.

    Sharpness is measured only with the curves.
    The last step is measured on all the rows, and the others on a sample. `report` is called at
    every step, with the History so far whenever that has grown. `watch` sees the live network at
    the steps in `watched`, or else at every step from 0. It must copy whatever it keeps.
    """
    shape, last = Shape.of(dataset, training), training.last_step(run)
    _check_batch_norm(shape, [run])
    refuse_if_too_large(RunCost(shape, training, run).training_alone())
    planned, sample = plan(shape, training.steps)
    due = {last} if measure == "end" else {*planned, last}
    if last == 0 < training.steps:  # it was stopped before it began
        due = set()
    checkpoints: tuple[Checkpoint, ...] = ()
    step, weights = 0, {}
    ending = Ending(Cause.STOPPED, last) if last < training.steps else None
    with one_blas_thread(), np.errstate(all="ignore"):
        sharpness = None
        if training.measures_sharpness and measure != "end":
            sharpness = Sharpness(dataset, training, run, sharpness_rows(shape))
        evaluator = Evaluator(dataset, measure == "histograms", sharpness)
        predictor = Predictor.untrained(dataset, training, run)
        trainer = Trainer(predictor, dataset, training, run)
        optimizer = trainer.optimizer
        predictor.calibrate(dataset.train_x[: min(shape.batch + 100, SAMPLE)])
        try:
            for step in range(last + 1):
                done = step / max(last, 1)
                if step:
                    trainer.step()
                if step in due or (watch and (watched is None or step in watched)):
                    with optimizer.evaluating(predictor.parameters.values):
                        if optimizer.has_eval_mode:  # the running statistics suit other weights
                            predictor.calibrate(dataset.train_x[:SAMPLE])
                        if step in due:
                            rows = sample if step < training.steps else None
                            at = evaluator.measure(predictor, step, rows, waiting(report, done))
                            if rows is None and checkpoints and checkpoints[-1].sample:
                                at = replace(at, on_sample=evaluator.score(predictor, step, sample))
                            checkpoints += (at,)
                        if step == last:
                            weights = predictor.model.state()
                        if watch:
                            watch(step, predictor)
                so_far = History(checkpoints, None, trainer.diagnostics) if step in due else None
                report(done, so_far)
        except ArithmeticError:
            ending = Ending(Cause.DIVERGED, step)
        except Halt as halt:
            ending = Ending(Cause.HALTED, step, str(halt))
    return (
        History(checkpoints, ending, trainer.diagnostics, weights) if due else History((), ending)
    )


def check_runs(shape: Shape, training: Training, batch_key: str = "training.batch_size") -> None:
    """Refuse visible runs that could not train, before any of them starts."""
    runs = training.shown_runs().values()
    _check_batch_norm(shape, runs, batch_key)
    for run in runs:
        training.architecture(run).check()


def _check_batch_norm(
    shape: Shape, runs: Iterable[TrainingRun], key: str = "training.batch_size"
) -> None:
    if shape.batch == 1 and shape.layers > 1 and any(run.batch_norm for run in runs):
        raise BadInput(
            tr(
                "batch norm needs at least 2 rows in a batch, because one row has no variance. "
                "Use a larger batch, or turn batch norm off."
            ),
            key if shape.train_rows > 1 else "data.train_size",
        )
