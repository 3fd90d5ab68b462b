"""The base classes of optimizers. A subclass declares its settings and memory, and fills `rule`."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.elementwise import Array, T
from ravine.core.settings.catalog import Named
from ravine.core.settings.parameters import Number

Memory: TypeAlias = tuple[T, ...]
Pair: TypeAlias = tuple[Any, Any]  # for x and for y: two floats, or two arrays for many runs
Pairs: TypeAlias = tuple[Pair, ...]

LearningRate = Annotated[
    float,
    Number("The learning rate: it scales every step.", 0, slider=(1e-5, 10), log=True, decades=3),
]
Decay = Annotated[
    float,
    Number("The fraction of its velocity that the ball keeps each step.", 0, 1, slider=(0, 0.99)),
]


@dataclass(frozen=True)
class Slot:
    """One thing that a rule remembers about each weight."""

    symbol: str
    meaning: str = ""
    points: Literal["uphill", "downhill"] | None = None  # for memories that are a direction
    start: float | Literal["lr"] = 0.0
    adds: bool = False  # the change is a multiple of its old value, plus terms that do not use it


class Halt(Exception):
    """An optimizer has no next step. The message says why, in a few words."""


class Optimizer(Named):
    """An update rule that gets each array of weights whole, in its real shape."""

    lr: float
    memory: ClassVar[tuple[Slot | str, ...]] = ()
    equations: ClassVar[tuple[str, ...]] = ()  # the rule in LaTeX; \eta is lr
    has_eval_mode: ClassVar[bool] = False  # whether `evaluating` changes the weights

    def rule(self, w: T, g: T, memory: Memory[T], t: int) -> tuple[T, Memory[T]]:
        """Return the change to w, and the new memory. g is the gradient, and t counts from 1."""
        raise NotImplementedError(f"{self.name} defines no rule(w, g, memory, t)")

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any]) -> None:
        """Make one update, in place, to a dict of numbers or arrays."""
        states: dict[Any, _State] = vars(self).setdefault("_state", {})
        for key, value in params.items():
            check_entry(key, value, grads, states[key].shape if key in states else None)
        for key, value in params.items():
            # float16 cannot hold a usual eps or a squared gradient, so the rule gets float32.
            dtype = np.promote_types(np.result_type(value, 0.0), np.float32)
            # These are copies, because a rule may change its arguments or keep them.
            w, g = np.array(value, dtype, ndmin=1), np.array(grads[key], dtype, ndmin=1)
            if key not in states:
                states[key] = _State(np.shape(value), self.first_memory(w))
            state = states[key]
            state.t += 1
            with np.errstate(all="ignore"):  # divergence is a normal result
                change, state.memory = self.rule(w, g, state.memory, state.t)
                _store(params, key, np.reshape(w + change, state.shape))

    def decoupled_decay(self, w: T) -> T:
        """Return the term of the change that only shrinks w. The inspector shows it alone."""
        return 0 * w

    def stable_below(self, curvature: Any) -> Any:
        """Return the lr above which it diverges on a quadratic of this curvature, if known."""
        return None

    @classmethod
    def slots(cls) -> list[Slot]:
        return [Slot(slot) if isinstance(slot, str) else slot for slot in cls.memory]

    def first_memory(self, w: T) -> Memory[T]:
        starts = [self.lr if slot.start == "lr" else slot.start for slot in self.slots()]
        zero = 0.0 if isinstance(w, float) else np.zeros_like(w)
        return tuple(zero + start for start in starts)

    @contextmanager
    def evaluating(self, params: Mapping[Any, Any]) -> Iterator[None]:
        """Inside this block, the arrays of params hold the weights that should be evaluated.

        A schedule-free optimizer takes gradients at one point and offers another as its result.
        """
        yield

    def reseed(self, seed: int) -> None:
        """Seed the random numbers that updates draw, if they draw any. Call it before them."""


class ElementwiseOptimizer(Optimizer):
    """An optimizer whose rule treats each weight on its own, and has no side effects.

    Such a rule works on floats, on arrays of any shape and on symbols, so callers can speed it up.
    """


class MatrixOptimizer(Optimizer):
    """An optimizer whose rule is made for matrices, which are (out, in) as in torch.

    On a surface, w is the 1×2 matrix [[x, y]].
    """

    @classmethod
    def multiplications(cls, outputs: int, inputs: int) -> float:
        """About how many multiplications the update of one matrix takes, for estimates of time."""
        return 0

    @classmethod
    def extra_bytes(cls, outputs: int, inputs: int) -> int:
        """About how much memory that update needs, besides arrays of the matrix's own shape."""
        return 0


class Objective(NamedTuple):
    """The function that is being minimized. Each of its functions takes x and y."""

    value: Callable[[Any, Any], Any]  # on this step's batch, and tilted by its noise
    gradient: Callable[[Any, Any], Pair]  # with this step's batch, noise and clipping
    hessian: Callable[[Any, Any], tuple[Any, Any, Any]]  # by x twice, by x and y, by y twice
    depends_on: tuple[bool, bool]  # whether the value changes with x, and with y


class LineSearchOptimizer(Optimizer):
    """An optimizer that needs the function itself to choose a direction and a step length.

    It fills `move` in place of `rule`, and it cannot train a network.
    """

    TRIALS: ClassVar[int] = 0  # the points that a step usually tries, for estimates of time

    def move(self, f: Objective, w: Pair, g: Pair, memory: Pairs) -> tuple[Pair, Pairs]:
        """Return the change to the point w, and the new memory, which has a pair for each slot."""
        raise NotImplementedError(f"{self.name} defines no move(f, w, g, memory)")

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any]) -> None:
        raise NotImplementedError(f"{self.name} needs a whole surface: use it with descend()")


class Vectorized:
    """Marks a class that can make many runs at once.

    Its `move` also takes arrays of numbers, or its `rule` also takes a stack of matrices.
    """


class ClosureOptimizer(Optimizer):
    """An optimizer that may evaluate a network's loss again during an update, as LBFGS does."""

    def step(self, params: Any, grads: Any, loss: float, closure: Callable[[], Any]) -> None:
        """Make one update. `closure` returns the loss and the grads at the current params."""
        self.update(params, grads)


def is_elementwise(kind: type[Optimizer]) -> bool:
    """Whether the class itself is declared elementwise.

    This is not inherited, because a subclass of Adam may well use a norm in its rule.
    """
    return kind.__bases__ == (ElementwiseOptimizer,) and kind.update is Optimizer.update


def is_vectorized(kind: type[Optimizer]) -> bool:
    """Whether it can make many runs on a surface at once, from arrays of starts and settings."""
    return is_elementwise(kind) or Vectorized in kind.__bases__


@dataclass
class _State:
    """What `update` keeps for one entry of params."""

    shape: tuple[int, ...]
    memory: Memory[Array]
    t: int = 0


def _store(params: MutableMapping[Any, Any], key: object, new: Array) -> None:
    """Overwrite an array, or replace a number with one of the same type."""
    old = params[key]
    if isinstance(old, np.ndarray):
        old[...] = new
    else:
        params[key] = type(old)(new) if isinstance(old, np.floating) else float(new)


def check_entry(
    key: object, w: Any, grads: Mapping[Any, Any], old_shape: tuple[int, ...] | None = None
) -> None:
    """Refuse an entry of params that `update` could not change, or whose gradient does not fit."""
    if key not in grads:
        raise BadInput(tr("grads has no entry for {key}", key=repr(key)))
    is_array = isinstance(w, np.ndarray) and w.dtype.kind == "f" and w.flags.writeable
    if not (is_array or isinstance(w, Real)):
        raise BadInput(
            tr("params[{key}] must be a number or a writable numpy array of floats", key=repr(key))
        )
    if grads[key] is None:
        raise BadInput(
            tr(
                "grads[{key}] is None, but the parameter's shape is {shape}",
                key=repr(key),
                shape=np.shape(w),
            )
        )
    if (found := np.shape(grads[key])) != np.shape(w):
        raise BadInput(
            tr(
                "grads[{key}] is of shape {found}, but the parameter's shape is {shape}",
                key=repr(key),
                found=found,
                shape=np.shape(w),
            )
        )
    if old_shape not in (None, np.shape(w)):
        raise BadInput(
            tr(
                "params[{key}] had shape {shape} before. Use a new optimizer for a new shape.",
                key=repr(key),
                shape=old_shape,
            )
        )
