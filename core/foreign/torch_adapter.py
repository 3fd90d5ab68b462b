"""Any torch.optim.Optimizer as one of ours. torch loads only when one is used."""

import contextlib
import inspect
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from ravine.core.elementwise import Array, T
from ravine.core.errors import BadInput, quoted, unknown
from ravine.core.foreign.adapter import Foreign, make_kind, rescaled
from ravine.core.foreign.dice import Dice
from ravine.core.foreign.settings import constructor_settings
from ravine.core.landscape.course import Course
from ravine.core.rule import Halt, Optimizer, Step
from ravine.core.surfaces import Ravine

Evaluation = tuple[float, Sequence[Array]]  # the loss, and a gradient for each array


@dataclass(frozen=True)
class Form:
    """The kind of tensor that an optimizer accepts."""

    matrix: bool = False  # Muon refuses vectors
    sparse: bool = False  # SparseAdam
    curved: bool = False  # AdaHessian differentiates the gradient
    grouped: bool = False  # other Muons take groups that say whether they `use_muon`
    dtype: str = "float64"


FORMS = (
    Form(),
    Form(matrix=True),
    Form(sparse=True),
    Form(curved=True),
    Form(matrix=True, grouped=True),
    Form(dtype="float32"),
)


def from_torch(kind: type, /, **settings: Any) -> Optimizer:
    """A torch optimizer with these settings: `from_torch(torch.optim.LBFGS, lr=1)`."""
    import torch

    if not (isinstance(kind, type) and issubclass(kind, torch.optim.Optimizer)):
        raise BadInput(f"from_torch takes a class such as torch.optim.Adam, not {quoted(kind)}")
    values: dict[str, Any] = {}
    fixed = {}
    known = constructor_settings(kind, partial(_build, kind))
    for name, value in settings.items():
        members = [setting for setting in known if setting.argument == name]
        given = list(value) if isinstance(value, tuple | list) else [value]
        if len(members) == len(given) and all(isinstance(v, Real) for v in given):
            values |= {setting.key: v for setting, v in zip(members, given, strict=True)}
        elif not members and any(setting.key == name for setting in known):
            values[name] = value
        else:
            fixed[name] = value
    signature = inspect.signature(kind).parameters
    if not any(argument.kind is argument.VAR_KEYWORD for argument in signature.values()):
        for name in fixed.keys() - signature.keys():
            raise unknown("setting", name, list(signature)[1:])
    optimizer: Optimizer = torch_kind(kind, kind.__name__, "", fixed)(**values)
    return optimizer


def torch_kind(original: type, name: str, file: str, fixed: Mapping[str, Any]) -> Any:
    """The adapter class for a torch class. `fixed` are arguments that get no slider."""
    found = constructor_settings(original, partial(_build, original, **fixed))
    settings = [setting for setting in found if setting.argument not in fixed]
    kind = make_kind(name, (TorchAdapter,), original, settings, file=file, fixed=dict(fixed))
    kind.recipe = torch_kind, (original, name, file, fixed)
    kind.form = next((form for form in FORMS if _accepts(kind, form)), Form())
    closure = inspect.signature(original.step).parameters.get("closure")  # type: ignore[attr-defined]
    if closure and closure.default is closure.empty:
        kind.step_cost = 60  # it insists on a closure, and so makes many evaluations
    kind.trains_networks = not kind.form.curved
    return kind


def _accepts(kind: Any, form: Form) -> bool:
    kind.form = form
    with contextlib.suppress(BadInput, Halt, ArithmeticError):
        return bool(list(kind().walk(Course(Ravine(), 2), -7.0, 2.0)))
    return False


def _build(original: type, /, **arguments: Any) -> None:
    import torch

    with contextlib.suppress(ValueError, RuntimeError):  # a TypeError tells of an unwanted argument
        original([torch.zeros(1, 2, requires_grad=True)], **arguments)


class TorchAdapter(Foreign):
    fixed: ClassVar[Mapping[str, Any]]
    form: ClassVar[Form]
    takes_closure = True
    step_cost = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        self._first_lr = self.lr
        self._running: _Running | None = None
        with self.guarded():
            _Running(self, [np.zeros(2)], self.lr, 0)  # so that it refuses a bad setting now

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any]) -> None:
        self._update(params, grads, 0.0, None)

    def step(self, params: Any, grads: Any, loss: float, closure: Callable[[], Any]) -> None:
        def evaluate() -> Evaluation:
            loss, grads = closure()
            return loss, [grads[key] for key in params]

        self._update(params, grads, loss, evaluate)

    def _update(self, params: Any, grads: Any, loss: float, evaluate: Any) -> None:
        if self.form.curved:
            raise BadInput(f"{self.name} needs second derivatives, which only surfaces have")
        arrays = [np.asarray(w, np.result_type(w, 0.0)) for w in params.values()]
        with self.guarded():
            self._running = self._running or _Running(self, arrays, self._first_lr, 0)
            self._running.step(arrays, (loss, [grads[key] for key in params]), evaluate, self.lr)
        for key, array in zip(params, arrays, strict=True):
            if not isinstance(params[key], np.ndarray):
                params[key] = float(array)

    def walk(self, course: Course, x: T, y: T) -> Iterator[Step]:
        """x and y are one tensor, as they would be in torch."""
        point = np.array([x, y], float).reshape(-1)
        axes: Array = point.reshape(2, *np.shape(x))
        value = course.surface.compiled(arrays=True).value
        # torch takes one lr. Most steps are in proportion to it, and batch.py checks that they are.
        many_rates = np.ndim(self.lr) > 0
        lr = float(np.max(self.lr)) if many_rates else self.lr

        def evaluate(gradient: Any) -> Evaluation:
            slopes = np.empty_like(axes)
            slopes[0], slopes[1] = gradient(*axes)
            return float(np.sum(value(*axes))), [slopes]

        with self.guarded():
            running = _Running(self, [point], lr, course.seed)
            for _, factor, gradient in course.stages(arrays=True):
                before = axes.copy()
                first: Evaluation = evaluate(gradient)
                if self.form.curved:
                    a, b, d = course.surface.hessian(*axes)
                    running.hessian = np.array([[a, b], [b, d]])
                running.step([point], first, partial(evaluate, gradient), lr * factor)
                if many_rates:
                    axes[...] = before + (axes - before) * (self.lr / lr)
                both = np.array([*axes, *first[1][0]])
                new_x, new_y, gx, gy = both.tolist() if both.ndim == 1 else both
                yield new_x, new_y, gx, gy, (), ()


class _Running:
    """One instance of the torch class, with tensors that mirror some arrays."""

    def __init__(self, adapter: TorchAdapter, arrays: list[Array], lr: float, seed: int) -> None:
        import torch

        self._torch, self._adapter, self._lr, self._dice = torch, adapter, lr, Dice(seed)
        self.hessian: Array | None = None
        form = self._form = adapter.form
        if arrays[0].dtype == np.float32:
            self._form = replace(form, dtype="float32")
        shapes = [(1, a.size) if form.matrix and a.ndim < 2 else a.shape for a in arrays]
        self._tensors = [
            torch.nn.Parameter(self._tensor(array, shape))
            for array, shape in zip(arrays, shapes, strict=True)
        ]
        self._given: list[Any] = self._tensors
        if form.grouped:
            self._given = [
                {"params": [tensor], "use_muon": array.ndim > 1 or len(arrays) == 1}
                for tensor, array in zip(self._tensors, arrays, strict=True)
            ]
        self._inner: Any = None
        Dice(seed).roll(self._build)

    def _build(self) -> None:
        adapter = self._adapter
        arguments = adapter.arguments(lr=self._lr) | dict(adapter.fixed)
        self._inner = adapter.original(self._given, **arguments)
        self._takes_closure = bool(inspect.signature(self._inner.step).parameters)
        if callable(getattr(self._inner, "train", None)):  # the schedule-free ones insist on it
            self._inner.train()

    def step(
        self,
        arrays: list[Array],
        first: Evaluation,
        evaluate: Callable[[], Evaluation] | None,
        lr: float,
    ) -> None:
        """Update the arrays in place. `first` is what `evaluate` would give now."""
        if lr != self._lr:
            self._schedule(lr)
        for view, array in zip(self._views(arrays), arrays, strict=True):
            view[...] = array
        moved = False

        def closure() -> Any:
            # Most call it once, before they move: that costs no second evaluation.
            nonlocal moved
            views = self._views(arrays)
            moved = moved or not all(map(np.array_equal, views, arrays))
            if not moved:
                return self._give(first)
            self._copy_to(arrays)
            assert evaluate
            return self._give(evaluate())

        self._give(first)
        self._dice.roll(self._inner.step, *([closure] if evaluate and self._takes_closure else []))
        self._copy_to(arrays)

    def _give(self, evaluation: Evaluation) -> Any:
        """Set each tensor's gradient, and return the loss."""
        loss, grads = evaluation
        for tensor, array in zip(self._tensors, grads, strict=True):
            grad = self._tensor(array, tensor.shape)
            if self.hessian is not None:
                with self._torch.enable_grad():
                    grad = grad + self._tensor(self.hessian, (2, 2)) @ (tensor - tensor.detach())
            tensor.grad = grad.to_sparse() if self._form.sparse else grad
        return self._torch.from_numpy(np.array(loss))

    def _tensor(self, array: Array, shape: Sequence[int]) -> Any:
        return self._torch.from_numpy(np.array(array, self._form.dtype).reshape(shape))

    def _views(self, arrays: list[Array]) -> list[Array]:
        # Asked for each time, because an optimizer may replace a tensor's data.
        pairs = zip(self._tensors, arrays, strict=True)
        return [tensor.detach().contiguous().numpy().reshape(a.shape) for tensor, a in pairs]

    def _copy_to(self, arrays: list[Array]) -> None:
        for view, array in zip(self._views(arrays), arrays, strict=True):
            array[...] = view

    def _schedule(self, lr: float) -> None:
        for group in self._inner.param_groups:
            if group.get("lr") is None:
                raise self._adapter.cannot_be_scheduled()
            own_lr = "lr" in vars(self._adapter) and group["lr"] == self._lr
            group["lr"] = lr if own_lr else rescaled(group["lr"], self._lr, lr)
        self._lr = lr
