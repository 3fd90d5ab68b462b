"""What can be plotted against the step, and the range of the axis for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ravine.app.drawing.axes import Scale, round_step
from ravine.core.base.language import tr, translatable
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array
from ravine.core.network.comparison import Comparison
from ravine.core.network.training.history import History
from ravine.core.network.training.seeds import MeanCurve, Series, TrainedRun

SPLITS = ("train", "test")
HEADROOM = 2.5  # a linear axis reaches this many times the lowest starting loss, at most
LOG_RANGE = 1e-8, 1e8  # and a log axis this far around it
EARLY = 0.4  # of a run's steps; only these may be below the axis of a score
MAX_LINEAR_RATIO = 30  # curves whose peaks differ more than this get a log axis
MAX_BLOW_UP = 1000  # a diverged run may stretch a log axis by this factor
TITLES = {
    "lr": translatable("Learning rate"),
    "grad-norm": translatable("Gradient norm"),
    "weight-norm": translatable("Weight norm"),
    "update-ratio": translatable("Update ratio"),
    "sharpness": translatable("Sharpness"),
}


@dataclass(frozen=True, eq=False)
class Quantity:
    """Each run has a solid line, and may have a dashed one to compare it with."""

    panel: str  # its name for an export
    title: str
    scale: Scale
    solid: Sequence[MeanCurve]
    dashed: Sequence[MeanCurve] = ()
    line_names: tuple[str, ...] = ()  # of the solid and the dashed line
    scores: Sequence[MeanCurve] = ()  # the solid lines, but with their last step on all the rows
    is_percent: bool = False
    shows_values: bool = False

    @property
    def is_scored(self) -> bool:
        """Whether it is measured on the data, sometimes on a sample of the rows."""
        return bool(self.scores)

    def format(self, value: float) -> str:
        return f"{value:.1f}%" if self.is_percent else format_number(value, 3)


def loss_of(result: Comparison) -> Quantity:
    scale = loss_scale(result.learners, result.training.log_loss)
    train, test, scores = _splits(result, "loss")
    title = _capital(tr(result.titles()[0]))
    return Quantity("loss", title, scale, test, train, _split_names(), scores)


def plotted(result: Comparison) -> Quantity:
    """The accuracy, or what the scene plots in its place."""
    plot = result.training.plot
    if plot == "accuracy":
        return _score_of(result)
    name = plot.replace("-", "_")
    solid = [trained_run.curve(name) for trained_run in result.learners]
    factors = [_stability_factor(x) for x in result.learners if plot == "sharpness"]
    limits = list(map(_stability_limit, result.learners, factors)) if any(factors) else []
    names = "", "2/lr" if set(factors) <= {0, 2} else tr("stability limit")
    # A schedule can take lr to 0, so only the lowest point of each limit must be in view.
    lowest = [limit.mean.min(keepdims=True) for limit in limits if len(limit.mean)]
    histories = _averaged(result.learners)
    scale = diagnostic_scale(
        [history.series(name)[1] for history in histories if not history.diverged] + lowest,
        [history.series(name)[1] for history in histories if history.diverged],
        log=plot in ("grad-norm", "update-ratio"),
    )
    return Quantity("accuracy", tr(TITLES[plot]), scale, solid, limits, names if limits else ())


def _score_of(result: Comparison) -> Quantity:
    is_percent = bool(result.dataset.classes)
    best = 100 if is_percent else 1
    train, test, scores = _splits(result, "accuracy", best)
    histories = [history for history in _averaged(result.learners) if not history.diverged]
    histories += [history.on_same_rows() for history in histories]
    lines = (history.series(f"{split}_accuracy") for history in histories for split in SPLITS)
    sound = [(steps, best * values) for steps, values in lines]
    return Quantity(
        "accuracy",
        _capital(tr(result.titles()[1])) + " (%)" * is_percent,
        score_scale(sound, best),
        test,
        train,
        _split_names(),
        scores,
        is_percent=is_percent,
        shows_values=True,
    )


def _splits(result: Comparison, name: str, factor: float = 1) -> list[list[MeanCurve]]:
    """The training curves, the test curves, and the test scores."""
    runs = result.learners
    curves = [[x.on_same_rows.curve(f"{split}_{name}", factor) for x in runs] for split in SPLITS]
    return [*curves, [x.curve(f"test_{name}", factor) for x in runs]]


def _split_names() -> tuple[str, str]:
    return tr("test"), tr("training")


def _averaged(learners: Sequence[TrainedRun]) -> list[History]:
    """The seeds that set the range of an axis, which must not jump when another seed begins."""
    return [history for trained_run in learners for history in trained_run.averaged.values()]


def _stability_factor(trained_run: TrainedRun) -> float:
    """The run is stable while lr × sharpness is below this, which is 2 for SGD. 0 means unknown."""
    optimizer = trained_run.run.optimizer.build()
    factor, doubled = optimizer.stable_below(1.0), optimizer.stable_below(2.0)
    return float(factor) if factor and doubled and np.isclose(factor, 2 * doubled) else 0.0


def _stability_limit(trained_run: TrainedRun, factor: float) -> MeanCurve:
    longest = max(trained_run.histories.values(), key=lambda history: len(history.diagnostics))
    steps, lr = longest.series("lr")
    is_known = (lr > 1e-300) & (factor > 0)
    return MeanCurve(steps[is_known], factor / lr[is_known])


def loss_scale(learners: Sequence[TrainedRun], log: bool) -> Scale:
    """The runs that do not diverge set the range. It becomes a log scale if one would not fit."""
    histories = [history for history in _averaged(learners) if history.last]
    if not histories:
        return Scale(0.01, 3, log=True) if log else Scale(0, 2.5)
    histories += [history.on_same_rows() for history in histories]
    losses = np.concatenate([h.column(f"{part}_loss") for h in histories for part in SPLITS])
    start = min(history.checkpoints[0].test_loss for history in histories) or 1.0
    ends = [h.checkpoints[-1].test_loss for h in histories if not h.diverged]
    highest = max(ends, default=start)
    if not log and highest <= 2 * HEADROOM * start:
        reach = max(HEADROOM * start, highest)
        return Scale(0, 1.06 * float(losses[losses <= reach].max()) or 1.0)
    low, high = np.clip([losses.min(), losses.max()], *np.multiply(LOG_RANGE, start))
    return Scale.around(float(low), max(float(high), highest), log=True)


def score_scale(lines: Sequence[Series], best: float) -> Scale:
    """A range around the later scores, so that close ones can be told apart.

    Its ends are round, so that it seldom moves while the curves grow. It never goes below 0.
    """
    lines = [(steps, values) for steps, values in lines if len(steps) > 1]
    if not lines:
        return Scale(0, best)
    low = max(min(float(values[steps >= EARLY * steps[-1]].min()) for steps, values in lines), 0)
    high = max(low, *(float(values.max()) for _, values in lines))
    span = max(high - low, 0.03 * best)
    step = round_step(span / 6)
    bottom, top = np.floor((low - 0.2 * span) / step), np.floor(high / step) + 1
    bottom *= bottom > top / 3  # a cut that gains little room is not worth a note
    return Scale(max(float(bottom) * step, 0), min(float(top) * step, best))


def diagnostic_scale(sound: Sequence[Array], diverged: Sequence[Array], *, log: bool) -> Scale:
    """A range that holds every spike of the sound runs, and the start of a blow-up."""
    sound, diverged = (
        [kept for values in group if len(kept := values[np.isfinite(values) & (values > 0)])]
        for group in (sound, diverged)
    )
    peaks = [float(values.max()) for values in sound] + [float(values[0]) for values in diverged]
    if not peaks:
        return Scale(0, 1)
    values = np.concatenate([*sound, *diverged])
    log = log or max(peaks) > MAX_LINEAR_RATIO * min(peaks)
    high = min(float(values.max()), max(peaks) * (MAX_BLOW_UP if log else HEADROOM), 1e300)
    if not log:
        return Scale(0, 1.08 * high)
    return Scale.around(max(float(values.min()), LOG_RANGE[0] * min(peaks)), high, log=True)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
