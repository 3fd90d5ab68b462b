"""What a figure says about tuning, for as long as that is true of the runs that it shows."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ravine.core.base.language import sentences, tr, tr_count, translatable
from ravine.core.network.dataset import Dataset
from ravine.core.network.training_settings import Training, TrainingRun
from ravine.core.network.tuning_record import AT_EDGE, NO_LR, NO_SCORE, SOLVED

CHECKED_VALUES = 50_000  # of the features, so that a checksum takes no noticeable time
REMARKS = {
    AT_EDGE: translatable("The best lr of {run} is at the end of the range that was tried."),
    NO_SCORE: translatable("{run} did not finish with any lr that was tried."),
    NO_LR: translatable("{run} has no lr."),
}
ALL_RIGHT = translatable(
    "{runs}: the validation loss is nearly 0, so the best lr is the lowest that gets there."
)


def whole_run(training: Training, run: TrainingRun) -> Training:
    """The run alone, with all the steps, and without its seed or anything that is only measured."""
    single = training.single_run(replace(run, stop_at=None))
    return replace(single, seed=0, sharpness=False)


def checksum_of_rows(dataset: Dataset) -> int:
    """Of the training rows alone, so that a file can move, and its test rows can change."""
    rows, features = dataset.train_x.shape
    stride = max(1, rows * features // CHECKED_VALUES)
    samples = dataset.train_x[::stride], dataset.train_y[:: max(1, rows // CHECKED_VALUES)]
    return zlib.crc32(b"".join(np.ascontiguousarray(x).tobytes() for x in samples), rows)


def checksum_of_run(rows_checksum: int, training: Training, run: TrainingRun) -> str:
    """The seeds are left out: tuned rates stay tuned when they are trained with more seeds."""
    settings = json.dumps(whole_run(training, run).write(), sort_keys=True, default=str)
    return f"{zlib.crc32(settings.encode(), rows_checksum):08x}"


def findings(rows_checksum: int, training: Training) -> dict[str, str]:
    """What tuning found for each visible run. Empty if any is not as tuning left it."""
    recorded = {run.checksum: run.finding for run in training.tuned.runs}
    found = {
        label: recorded.get(checksum_of_run(rows_checksum, training, run), "")
        for label, run in training.shown_runs().items()
        if recorded
    }
    return found if all(found.values()) else {}


def budget_notes(dataset: Dataset, training: Training) -> list[tuple[str, ...]]:
    """Paragraphs for a figure of these runs, each in its wordings, longest first."""
    record = training.tuned
    if not record.runs or not (found := findings(checksum_of_rows(dataset), training)):
        return []
    remarks = describe_findings(found)
    budget = describe_budget(record.rates, record.seeds, record.validation_rows)
    return [budget, (remarks,)] if remarks else [budget]


def describe_other_seeds(rows_checksum: int, training: Training) -> str:
    """For trials whose best rates are not those that the runs were tuned to. Otherwise empty."""
    seeds = training.tuned.seeds
    if seeds == training.seeds or not findings(rows_checksum, training):
        return ""
    return tr_count(
        "The runs train with other rates, which were tuned with {count} seed.",
        "The runs train with other rates, which were tuned with {count} seeds.",
        seeds,
    )


def describe_budget(rates: int, seeds: int, validation_rows: int) -> tuple[str, str]:
    """Its wordings, longest first."""
    values = {"rates": rates, "rows": validation_rows}
    full = tr_count(
        "Each run's lr was tuned over {rates} rates with {count} seed, "
        "for the lowest loss on {rows:,} validation rows.",
        "Each run's lr was tuned over {rates} rates with {count} seeds, "
        "for the lowest mean loss on {rows:,} validation rows.",
        seeds,
        **values,
    )
    brief = tr_count(
        "Tuned: {rates} rates × {count} seed each, on {rows:,} validation rows.",
        "Tuned: {rates} rates × {count} seeds each, on {rows:,} validation rows.",
        seeds,
        **values,
    )
    return full, brief


def describe_findings(found: Mapping[str, str]) -> str:
    """Of the runs' findings, by their labels. It says nothing of a run that was tuned well."""
    remarks = [tr(REMARKS[each], run=label) for label, each in found.items() if each in REMARKS]
    if solved := [label for label, each in found.items() if each == SOLVED]:
        remarks.append(tr(ALL_RIGHT, runs=", ".join(solved)))
    return sentences(*remarks)
