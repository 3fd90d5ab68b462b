"""The results table of a search: its best trials, with the budget in the caption."""

from collections.abc import Mapping, Sequence

from ravine.core.base.language import sentences, tr, tr_count
from ravine.core.base.summary import Cell, Column, Summary
from ravine.core.network.search.trials import DIGITS, Trial, TrialOutcome
from ravine.core.network.search_settings import Varied

BEST_TRIALS = 10


def summarize(
    ranked: Sequence[Trial],
    varied: Mapping[str, Varied],
    tests: Mapping[Trial, TrialOutcome],
    regression: bool,
    caption: str,
) -> Summary:
    """A tested trial has a row even if it is not among the best."""

    def score(split: str, accuracy: str, r2: str) -> Column:
        key, heading = (f"{split}_r2", r2) if regression else (f"{split}_accuracy", accuracy)
        best = split == "validation"
        return Column(key, heading, percent=not regression, best="highest" if best else None)

    def cells(trial: Trial) -> tuple[Cell, ...]:
        outcome, test = trial.outcome, tests.get(trial)
        scores = outcome.train_score, outcome.score, outcome.loss
        tested = [test.score if test else None] * bool(tests)
        return trial.number, *(trial.settings[key] for key in varied), *scores, *tested

    columns = (
        Column("trial", tr("Trial")),
        *(Column(key, tr(x.label), DIGITS + x.extra_digits) for key, x in varied.items()),
        score("train", tr("Train accuracy"), tr("Train R²")),
        score("validation", tr("Validation accuracy"), tr("Validation R²")),
        Column("validation_loss", tr("Validation loss"), best="lowest"),
        *[score("test", tr("Test accuracy"), tr("Test R²"))] * bool(tests),
    )
    shown = dict.fromkeys([*ranked[:BEST_TRIALS], *tests])
    return Summary(columns, tuple(map(cells, shown)), caption)


def describe_budget(trials: Sequence[Trial], optimizer: str, steps: int) -> str:
    lost = sum(trial.outcome.lost for trial in trials)
    diverged = sum(bool(trial.outcome.ending) for trial in trials) - lost
    budget = tr_count(
        "The result of {count} random trial of {name}, with {steps:,} steps.",
        "The best of {count} random trials of {name}, with {steps:,} steps each.",
        len(trials),
        name=optimizer,
        steps=steps,
    )
    unscored = tr_count(
        "{count} trial diverged, and has no score.",
        "{count} trials diverged, and have no score.",
        diverged,
    )
    missing = tr_count("{count} trial was lost.", "{count} trials were lost.", lost)
    return sentences(budget, unscored if diverged else "", missing if lost else "")
