"""Random search over the settings of the first training run."""

import os
import time
from collections.abc import Hashable, Mapping
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ravine.core.errors import BadInput, explain
from ravine.core.network.comparison import WEIGHTS_AT_ONCE
from ravine.core.network.dataset import Dataset
from ravine.core.network.dispatch import Done, dispatch
from ravine.core.network.findings import Findings
from ravine.core.network.losses import make_loss
from ravine.core.network.network import count_weights, layer_sizes
from ravine.core.network.search_settings import VARIED
from ravine.core.network.sources import fingerprint
from ravine.core.network.training import check_size
from ravine.core.network.training_settings import Training
from ravine.core.network.trials import (
    Outcome,
    Settings,
    Trial,
    attempt,
    draw,
    held_out,
    with_settings,
)
from ravine.core.network.workers import WorkerDied, Workers
from ravine.core.processor import cores
from ravine.core.progress import Report, share, silent, waiting
from ravine.core.runs import MOST_RUNS
from ravine.core.scene import Scene
from ravine.core.scene_file import load_scene


@dataclass
class Notebook:
    """The outcomes of one experiment's trials, kept so that no trial is trained twice."""

    score_name: str = "accuracy"
    outcomes: dict[Settings, Outcome] = field(default_factory=dict)
    tests: dict[Settings, Outcome] = field(default_factory=dict)
    _trials: dict[tuple[int, int, Settings], Trial] = field(default_factory=dict)

    def findings(self, scene: Scene, drawn: list[tuple[int, Settings]] | None = None) -> Findings:
        """Those of a scene's trials that are known."""
        if not self.outcomes:
            return Findings(scene.search, scene.training, (), self.score_name)
        drawn, tested = drawn or draw(scene.search), scene.search.tested
        trials = tuple(
            self._trial(number, round, settings, outcome)
            for number, (round, settings) in enumerate(drawn, 1)
            if (outcome := self.outcomes.get(settings))
        )
        test = self.tests.get(drawn[tested - 1][1]) if tested else None
        return Findings(scene.search, scene.training, trials, self.score_name, test)

    def _trial(self, number: int, round: int, settings: Settings, outcome: Outcome) -> Trial:
        """Made once: thousands of new ones for every report would keep the collector busy."""
        trial = self._trials.get((number, round, settings))
        if trial is None or trial.outcome is not outcome:
            trial = Trial(number, round, dict(settings), outcome)
            self._trials[number, round, settings] = trial
        return trial


def experiment(scene: Scene) -> Hashable:
    """All that a trial's outcome depends on, other than its own settings."""
    training = scene.training
    try:
        training = with_settings(training, {key: VARIED[key].low for key in scene.search.keys})
    except BadInput:  # running it will say what is wrong
        return scene.data.alone(), training
    return scene.data.alone(), fingerprint(scene.data), training.alone(training.runs[0])


def search(
    scene: Scene | Mapping[str, Any] | str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    report: Report = silent,
    *,
    notebook: Notebook | None = None,
) -> Findings:
    """Train and score every trial of a scene's search, on all the cores or on `executor`.

    `scene` is a scene file, a lesson's name, or a dict with a file's keys. `report` gets the
    Findings so far. Trials that `notebook` holds are not trained again, and new ones go into it.
    """
    scene, notebook = load_scene(scene), notebook or Notebook()
    training, drawn = scene.training, draw(scene.search)
    smallest, largest = (
        {k: scene.search.hull(k)[end] for k in scene.search.keys} for end in (0, 1)
    )
    with_settings(training, smallest)  # an optimizer may refuse either end of a range
    dearest = with_settings(training, largest)
    dataset = held_out(scene.data, waiting(report, 0))
    check_size(dataset, dearest, len(drawn))
    notebook.score_name = make_loss(training.loss, dataset.classes).score

    known = notebook.outcomes
    untried = list(dict.fromkeys(s for _, s in drawn if s not in known or known[s].lost))
    errors: list[BaseException] = []
    ended, unseen, due = 0, True, 0.0

    def collect(batch: list[Done[Settings]]) -> None:
        nonlocal ended, unseen, due
        for done in batch:
            known[done.item] = done.result or Outcome(ending=_cause(done.error), lost=True)
            errors.extend([done.error] if done.error else [])
        ended, unseen = ended + len(batch), unseen or bool(batch)
        if unseen and time.monotonic() >= due and report is not silent:
            unseen, due = False, time.monotonic() + len(known) / 10_000  # many take long to draw
            report(ended / len(untried), notebook.findings(scene, drawn))
        else:
            report(ended / len(untried))

    if untried:
        with nullcontext(executor) if executor else _own_workers(dataset, dearest) as pool:
            first_run = replace(training, runs=training.runs[:1])
            dispatch(pool, partial(attempt, dataset, first_run), untried, collect)
    if errors and all(known[settings].lost for _, settings in drawn):
        raise errors[0]
    if scene.search.tested and (picked := drawn[scene.search.tested - 1][1]) not in notebook.tests:
        report(0, notebook.findings(scene, drawn))
        testing = held_out(scene.data, test=True)
        notebook.tests[picked] = attempt(testing, training, picked, share(report, 0, 1))
    return notebook.findings(scene, drawn)


def sent_to_training(scene: Scene, trial: Trial) -> Scene:
    """The scene with the trial as one more training run, in view. The first run stays as it is."""
    alone, runs = with_settings(scene.training, trial.settings), scene.training.runs
    run = replace(alone.runs[0], label=f"Trial {trial.number}", visible=True, colour=None)
    place = next((i for i, old in enumerate(runs) if replace(old, colour=None) == run), len(runs))
    if place == MOST_RUNS:
        raise BadInput(f"the Training tab already has {MOST_RUNS} runs; remove one first")
    training = alone.edit(runs=runs if place < len(runs) else (*runs, run), chosen=place + 1)
    return scene.edit(training=training, view="training")


def _own_workers(dataset: Dataset, largest: Training) -> Workers:
    weights = count_weights(layer_sizes(dataset, largest))
    return Workers(max(1, min(cores(), WEIGHTS_AT_ONCE // weights)))


def _cause(error: BaseException | None) -> str:
    return f"lost: {error if isinstance(error, WorkerDied) or error is None else explain(error)}"
