"""Ways to draw a layer's first weights. n is the layer's fan-in and m its fan-out."""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar

import numpy as np

from ravine.core.base.blocks import BLOCK, blocks
from ravine.core.base.cost import Cost
from ravine.core.base.progress import Report, silent
from ravine.core.elementwise import Array
from ravine.core.settings.catalog import Catalog, Named
from ravine.core.settings.parameters import Number

PANEL_WORK = 500_000_000  # rows × columns × the columns that are made orthogonal at a time

STD = Number("The standard deviation of each weight.", 0, 1e6, slider=(1e-4, 10), log=True)
Std = Annotated[float, STD]
GAIN = Number("Multiplies every weight.", 0, 1e6, slider=(0.1, 10), log=True)
CUT = 2  # a truncated normal ends this many stds from 0


@dataclass(frozen=True)
class Initializer(Named):
    gain: Annotated[float, replace(GAIN, folded=True)] = field(default=1.0, kw_only=True)
    uniform: ClassVar[bool] = False
    symmetric: ClassVar[bool] = False  # every unit of a layer gets the same weights

    def base_variance(self, n: int, m: int) -> float:
        """The variance of a weight at a gain of 1."""
        raise NotImplementedError

    def variance(self, n: int, m: int) -> float:
        return self.gain**2 * self.base_variance(n, m)

    @property
    def is_plain_normal(self) -> bool:
        """Whether `draw` takes one normal number for each weight, and nothing else."""
        return type(self).draw is Initializer.draw and not self.uniform

    def draw(self, rng: "np.random.Generator", n: int, m: int, report: Report = silent) -> Array:
        """Weights of shape (n, m), in float64."""
        std, weights = self.variance(n, m) ** 0.5, np.empty((n, m))
        for block in blocks(weights, report):
            if self.uniform:
                block[...] = rng.uniform(-(3**0.5) * std, 3**0.5 * std, block.shape)
            else:
                block[...] = rng.normal(0, std, block.shape)
        return weights

    def cost(self, n: int, m: int) -> Cost:
        """The cost of `draw`."""
        return Cost(1.5e-8 * n * m, 8 * n * m)

    def bias_variance(self, fan_in: int) -> float:
        return 0.0

    def biases(self, rng: "np.random.Generator", fan_in: int, fan_out: int) -> Array:
        """One bias for each unit, in float64. Biases of zero take no numbers from `rng`."""
        limit = (3 * self.bias_variance(fan_in)) ** 0.5
        return rng.uniform(-limit, limit, fan_out) if limit else np.zeros(fan_out)


@dataclass(frozen=True)
class Normal(Initializer, name="normal"):
    """Normal weights with a std of your choice."""

    std: Std = 0.01

    def base_variance(self, n: int, m: int) -> float:
        return self.std**2


@dataclass(frozen=True)
class TruncatedNormal(Initializer, name="truncated-normal"):
    """Normal weights, drawn again if they lie more than two stds from 0, as BERT has."""

    std: Annotated[float, replace(STD, help="The standard deviation before the tails are cut.")] = (
        0.02
    )

    def base_variance(self, n: int, m: int) -> float:
        density, kept = math.exp(-(CUT**2) / 2) / math.sqrt(2 * math.pi), math.erf(CUT / 2**0.5)
        return self.std**2 * (1 - 2 * CUT * density / kept)

    def draw(self, rng: "np.random.Generator", n: int, m: int, report: Report = silent) -> Array:
        weights = np.empty((n, m))
        for block in blocks(weights, report):
            values, missing = block.reshape(-1), np.arange(block.size)
            while missing.size:
                values[missing] = drawn = rng.standard_normal(missing.size)
                missing = missing[abs(drawn) > CUT]
            block *= self.gain * self.std
        return weights

    def cost(self, n: int, m: int) -> Cost:
        return Cost(2.5e-8 * n * m, 8 * n * m + 32 * min(n * m, BLOCK))


class Xavier(Initializer, name="xavier"):
    """Normal with variance 1/n, which keeps the spread under tanh; also called LeCun normal."""

    def base_variance(self, n: int, m: int) -> float:
        return 1 / n


class He(Initializer, name="he"):
    """Normal with variance 2/n, which makes up for the half that ReLU drops."""

    def base_variance(self, n: int, m: int) -> float:
        return 2 / n


class HeUniform(He, name="he-uniform"):
    """Uniform with variance 2/n."""

    uniform = True


class Glorot(Initializer, name="glorot"):
    """Normal with variance 2/(n + m), halfway between the needs of signal and gradient."""

    def base_variance(self, n: int, m: int) -> float:
        return 2 / (n + m)


class GlorotUniform(Glorot, name="glorot-uniform"):
    """Uniform with variance 2/(n + m)."""

    uniform = True


class TorchDefault(Initializer, name="torch-default"):
    """Weights and biases uniform in ±1/√n, as torch's Linear has."""

    uniform = True

    def base_variance(self, n: int, m: int) -> float:
        return 1 / (3 * n)

    def bias_variance(self, fan_in: int) -> float:
        return 1 / (3 * fan_in)


@dataclass(frozen=True)
class Orthogonal(Initializer, name="orthogonal"):
    """A random orthogonal matrix times a gain, which stretches every direction alike."""

    gain: Annotated[float, GAIN] = 1.0

    def base_variance(self, n: int, m: int) -> float:
        return 1 / max(n, m)

    def draw(self, rng: "np.random.Generator", n: int, m: int, report: Report = silent) -> Array:
        """The Q of a normal matrix's QR, a panel of columns at a time so that it can be stopped."""
        q = Normal(1).draw(rng, max(n, m), min(n, m), report)
        columns = self._panel_width(n, m)
        for first in range(0, min(n, m), columns):
            report(first / min(n, m))
            done, panel = q[:, :first], q[:, first : first + columns]
            for _ in range(2 if first else 0):  # the second pass removes the rounding errors
                panel -= done @ (done.T @ panel)
            directions, r = np.linalg.qr(panel)
            panel[...] = directions * np.sign(np.diag(r))  # QR's own signs are not random
        q *= self.gain
        return q if n >= m else q.T

    def cost(self, n: int, m: int) -> Cost:
        columns = self._panel_width(n, m)
        seconds = n * m * min(n, m) * (1.2e-10 + 1e-9 / columns)
        return Cost(seconds + 4e-8 * n * m, 8 * n * m + 32 * max(n, m) * columns)

    @staticmethod
    def _panel_width(n: int, m: int) -> int:
        return min(max(PANEL_WORK // (n * m), 1), n, m)


@dataclass(frozen=True)
class Sparse(Initializer, name="sparse"):
    """Each unit has 10 normal inputs and the rest zero, however wide the layer is."""

    std: Std = 10**-0.5
    inputs: ClassVar[int] = 10

    def base_variance(self, n: int, m: int) -> float:
        return self.std**2 * min(self.inputs, n) / n

    def draw(self, rng: "np.random.Generator", n: int, m: int, report: Report = silent) -> Array:
        connected = np.tile(np.arange(n) < self.inputs, (m, 1))
        for units in blocks(connected, report):
            rng.permuted(units, axis=1, out=units)
        weights = Normal(self.std, gain=self.gain).draw(rng, n, m, report)
        for block, kept in zip(blocks(weights, report), blocks(connected.T), strict=True):
            block[~kept] = 0
        return weights

    def cost(self, n: int, m: int) -> Cost:
        return Cost(4e-8 * n * m, 9 * n * m)


class Zeros(Initializer, name="zeros"):
    """All zero: no signal gets through, and the units stay identical."""

    symmetric = True

    def base_variance(self, n: int, m: int) -> float:
        return 0.0


@dataclass(frozen=True)
class Constant(Zeros, name="constant"):
    """All equal: every unit of a layer stays identical for ever."""

    value: Annotated[float, Number("The value of every weight.", -1e6, 1e6, slider=(-0.1, 0.1))] = (
        0.01
    )

    def draw(self, rng: "np.random.Generator", n: int, m: int, report: Report = silent) -> Array:
        return np.full((n, m), self.gain * self.value)


INITIALIZERS = Catalog.of_module("initializer", Initializer, globals())
