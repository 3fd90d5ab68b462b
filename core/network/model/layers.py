"""The layers of a network. Every array that passes through them is indexed [sample, unit]."""

from dataclasses import dataclass, field

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.network.model import Mode
from ravine.core.network.model.activation_functions import Nonlinearity
from ravine.core.network.model.parameters import Parameter


@dataclass(eq=False)
class Layer:
    """A layer owns the parameters and layers among its attributes. It never writes to x or grad."""

    name: str

    def forward(self, x: Array, mode: Mode) -> Array:
        """Return the output. While training, also keep what `backward` needs."""
        raise NotImplementedError

    def backward(self, grad: Array) -> Array:
        """Turn the output's gradient into the input's, and fill the parameters' gradients."""
        raise NotImplementedError

    def parts(self) -> list["Layer | Parameter"]:
        """Return this layer, and all the layers and parameters inside it."""
        found: list[Layer | Parameter] = [self]
        for attribute in vars(self).values():
            for part in attribute if isinstance(attribute, list) else [attribute]:
                if isinstance(part, Layer):
                    found += part.parts()
                elif isinstance(part, Parameter):
                    found.append(part)
        return found


@dataclass(eq=False)
class Sequential(Layer):
    layers: list[Layer]

    def forward(self, x: Array, mode: Mode) -> Array:
        for layer in self.layers:
            x = layer.forward(x, mode)
        return x

    def backward(self, grad: Array) -> Array:
        for layer in reversed(self.layers):
            grad = layer.backward(grad)
        return grad


@dataclass(eq=False)
class Linear(Layer):
    """x·W + b. Before batch norm there is no b, because batch norm would subtract it again."""

    W: Parameter
    b: Parameter | None
    is_first: bool = False  # its input is the data, whose gradient is never needed

    def forward(self, x: Array, mode: Mode) -> Array:
        if mode.is_training and self.W.grad is not None:
            self.x = x
        out: Array = x @ self.W.value
        if self.b:
            out += self.b.value
        return out

    def backward(self, grad: Array) -> Array:
        if self.W.grad is not None:
            np.matmul(self.x.T, grad, out=self.W.grad)
        if self.b and self.b.grad is not None:
            self.b.grad[...] = grad.sum(axis=0)
        return np.empty(0) if self.is_first else grad @ self.W.value.T


@dataclass(eq=False)
class Activate(Layer):
    """Applies an activation function, such as ReLU, to each value."""

    function: Nonlinearity
    output: Array = field(init=False, repr=False)  # of the last training pass

    def forward(self, x: Array, mode: Mode) -> Array:
        if mode is Mode.NUDGED and self.function.has_kink:  # each value keeps its side of 0
            tiny = np.finfo(x.dtype).smallest_normal
            x = np.where(self.output > 0, np.maximum(x, tiny), np.minimum(x, 0))
        out = self.function.value(x)
        if mode.is_training:
            self.output, self.derivative = out, self.function.derivative(x, out)
        return out

    def backward(self, grad: Array) -> Array:
        dx: Array = grad * self.derivative
        return dx


@dataclass(eq=False)
class Residual(Layer):
    """x + scale·branch(x)."""

    branch: Layer
    scale: float

    def forward(self, x: Array, mode: Mode) -> Array:
        out: Array = x + self.scale * self.branch.forward(x, mode)
        return out

    def backward(self, grad: Array) -> Array:
        dx: Array = grad + self.branch.backward(self.scale * grad)
        return dx


@dataclass(eq=False)
class Dropout(Layer):
    """Sets a random fraction of the values to zero while training."""

    fraction: float
    inverted: bool  # scale up while training, instead of scaling down at evaluation
    rng: "np.random.Generator"

    def forward(self, x: Array, mode: Mode) -> Array:
        if not mode.is_training:
            return x if self.inverted else x * (1 - self.fraction)
        if mode is Mode.TRAIN:
            self.mask = (self.rng.random(x.shape, np.float32) >= self.fraction).astype(x.dtype)
            if self.inverted:
                self.mask /= 1 - self.fraction
        out: Array = x * self.mask
        return out

    def backward(self, grad: Array) -> Array:
        dx: Array = grad * self.mask
        return dx
