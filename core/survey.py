"""The layers of all the rows of an Activations section."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import partial

from ravine.core.activations import MOST_ROWS, Activations, Row
from ravine.core.cache import Cache
from ravine.core.elementwise import Array
from ravine.core.errors import under
from ravine.core.network.data import Data
from ravine.core.network.dataset import prepare
from ravine.core.network.sources import fingerprint
from ravine.core.nonlinearities import NONLINEARITIES
from ravine.core.processor import one_blas_thread
from ravine.core.progress import Report, share, silent, waiting
from ravine.core.untrained.mean_field import Prediction, predict
from ravine.core.untrained.propagation import INPUT_STREAM, Profile, Stack, noise, propagate

Measured = tuple[Profile, tuple[Prediction, ...]]

_inputs = Cache[Array](1)
_measured = Cache[Measured](3 * MOST_ROWS)


@dataclass(frozen=True, eq=False)
class Finding:
    number: int  # the row's place in the scene, from 1
    row: Row
    profile: Profile
    predictions: tuple[Prediction, ...]


@dataclass(frozen=True, eq=False)
class Survey:
    activations: Activations
    data: Data
    samples: int  # fewer than were asked for, where the data has no more
    findings: tuple[Finding, ...]  # of the visible rows

    def describe(self) -> str:
        section = self.activations
        inputs = "standard normal samples"
        if section.input == "data":
            treated = "" if self.data.preprocess == "none" else f" ({self.data.preprocess})"
            inputs = f"rows of {self.data.name}{treated}"
        layers = f"{section.layers} layer{'s' * (section.layers > 1)}"
        return f"{self.samples:,} {inputs} through {layers} of width {section.width:,}"

    def rows(self) -> Iterator[tuple[object, ...]]:
        yield "row", "layer", "mean", "std", "saturated", "dead", "grad_std"
        for finding in survey(self.activations, self.data).findings:
            for number, layer in enumerate(finding.profile.layers, 1):
                assert layer.gradient is not None
                measures = layer.output.mean, layer.output.std, layer.saturated, layer.dead
                yield finding.number, number, *measures, layer.gradient.std


def survey(
    activations: Activations, data: Data, report: Report = silent, *, gradients: bool = True
) -> Survey:
    """Only the rows whose own settings have changed are computed again.

    Without `gradients` the backward pass, which is half the work, may be left out.
    """
    source, x = _input(activations, data, report)
    findings = []
    for index, row in enumerate(activations.rows):
        if row.visible:
            shape = activations.layers, activations.width, activations.seed
            nonlinearity = NONLINEARITIES[row.activation]
            stack = Stack(row.initializer.build(), nonlinearity, row.batch_norm, *shape)
            part = share(report, index, len(activations.rows))
            key = source, row.initializer, row.activation, row.batch_norm, shape
            measured = _measured.peek((key, True)) or _measured.get(
                (key, gradients), partial(_measure, stack, x, gradients, part)
            )
            findings.append(Finding(index + 1, row, *measured))
    return Survey(activations, data, len(x), tuple(findings))


@one_blas_thread()
def _measure(stack: Stack, x: Array, gradients: bool, report: Report) -> Measured:
    return propagate(stack, x, gradients, report), predict(stack, x)


def _input(activations: Activations, data: Data, report: Report) -> tuple[Hashable, Array]:
    """What is sent in, after a key that tells it from any other input."""
    if activations.input == "noise":
        key = activations.seed, INPUT_STREAM, activations.samples, activations.width
        return key, _inputs.get(key, partial(noise, *key))
    x = prepare(data, waiting(report, 0)).train_x[: activations.samples]
    with under("activations"):
        activations.check_size(x.shape[1])
    return (data.alone(), fingerprint(data), len(x)), x
