"""The adapter for a torch.optim.Optimizer. torch loads only when one is used."""

import contextlib
import inspect
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ravine.core.base.errors import BadInput, quoted, unknown
from ravine.core.base.language import tr, translatable
from ravine.core.elementwise import Array
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.steps import Step
from ravine.core.plugins.adapter import PluginOptimizer, make_kind, trial_error, with_shape_setting
from ravine.core.plugins.faults import guarded, guarded_call, guarded_steps
from ravine.core.plugins.settings import (
    FROM_SCRIPT,
    SHAPE,
    PluginSetting,
    constructor_settings,
    signature_of,
    values_of,
)
from ravine.core.plugins.torch_run import Evaluation, TensorForm, TorchRun
from ravine.core.rule import ClosureOptimizer, LineSearchOptimizer, Optimizer, check_entry
from ravine.core.settings.parameters import Number

FORMS = [
    TensorForm(),
    TensorForm(matrix=True),
    TensorForm(sparse=True),
    TensorForm(second_order=True),
    TensorForm(matrix=True, grouped=True),
]
_REFRESH_HELP = translatable(
    "The number of steps between calls to the optimizer's update_hessian()."
)
REFRESH = PluginSetting(
    "update_hessian_every", "", 10, Number(_REFRESH_HELP, 1, slider=(1, 40), whole=True)
)


def from_torch(kind: type, /, **settings: Any) -> Optimizer:
    """Adapt a torch optimizer, with these settings: `from_torch(torch.optim.LBFGS, lr=1)`."""
    import torch

    if not (isinstance(kind, type) and issubclass(kind, torch.optim.Optimizer)):
        raise BadInput(
            tr("from_torch takes a class such as torch.optim.Adam, not {kind}", kind=quoted(kind))
        )
    known = constructor_settings(kind, partial(_build, kind))
    signature = signature_of(kind)
    keys = {setting.key for setting in (*known, SHAPE, REFRESH)} - signature.keys()
    values: dict[str, Any] = {}
    fixed = {}
    for name, value in settings.items():
        if found := values_of(known, name, value):
            values |= found
        elif name in keys:
            values[name] = value
        else:
            fixed[name] = value
    if not any(argument.kind is argument.VAR_KEYWORD for argument in signature.values()):
        for name in fixed.keys() - signature.keys():
            raise unknown("setting", name, list(signature)[1:])
    adapter = torch_kind(kind, kind.__name__, "", fixed)
    offered = [setting.key for setting in adapter.settings]
    for key in values.keys() - set(offered):
        raise unknown("setting", key, offered)
    optimizer: Optimizer = adapter(**values)
    return optimizer


def torch_kind(original: Any, name: str, file: str, fixed: Mapping[str, Any]) -> Any:
    """Make the adapter class for a torch class. `fixed` are arguments that get no control."""
    found = constructor_settings(original, partial(_build, original, **fixed))
    settings = [setting for setting in found if setting.argument not in fixed]
    settings += [REFRESH] if _waits_for_refresh(original) else []
    settings += [FROM_SCRIPT] if fixed.keys() - {"foreach", "fused"} else []
    closure = signature_of(original.step).get("closure")
    body = {
        "file": file,
        "fixed": dict(fixed),
        "recipe": (torch_kind, (original, name, file, fixed)),
        "has_eval_mode": all(callable(getattr(original, mode, None)) for mode in ("eval", "train")),
        # An optimizer that requires a closure evaluates the loss many times in a step.
        "step_cost": 60 if closure and closure.default is closure.empty else 8,
    }

    def make(form: TensorForm, *more: PluginSetting) -> Any:
        bases = (TorchAdapter, LineSearchOptimizer) if form.second_order else (TorchAdapter,)
        return make_kind(name, bases, original, [*settings, *more], form=form, **body)

    # If no form runs, one that can at least be built gives the most useful message.
    buildable = [form for form in FORMS if not trial_error(make(form), steps=0)] or FORMS[:1]
    form = next((form for form in buildable if not trial_error(make(form))), buildable[0])
    return make(form) if form.matrix else with_shape_setting(partial(make, form))


def _waits_for_refresh(original: type) -> bool:
    """Whether it has Sophia's `update_hessian`, and leaves calling it to the training loop."""
    if not callable(getattr(original, "update_hessian", None)):
        return False
    methods = inspect.getmembers(original, inspect.isfunction)
    others = (inspect.unwrap(method) for name, method in methods if name != "update_hessian")
    return not any("update_hessian" in method.__code__.co_names for method in others)


def _build(original: type, /, **arguments: Any) -> None:
    import torch

    with contextlib.suppress(ValueError, RuntimeError):  # only a TypeError is of interest
        original([torch.zeros(1, 2, requires_grad=True)], **arguments)


class TorchAdapter(PluginOptimizer, ClosureOptimizer):
    fixed: ClassVar[Mapping[str, Any]]
    form: ClassVar[TensorForm]

    def __post_init__(self) -> None:
        super().__post_init__()
        self._first_lr = self.lr
        self._run: TorchRun | None = None
        self._is_network = False
        with guarded(self):  # so that it refuses a bad setting now
            TorchRun(self, self.form, [np.zeros(2, np.float32)], self.lr, 0)

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any]) -> None:
        for key, value in params.items():
            check_entry(key, value, grads)
        self._update(params, grads, 0.0, None)

    def step(self, params: Any, grads: Any, loss: float, closure: Callable[[], Any]) -> None:
        """Update a network, whose weight matrices are (in, out)."""

        def evaluate() -> Evaluation:
            loss, grads = closure()
            return loss, self._arrays(grads, params)

        self._is_network = True
        self._update(params, grads, loss, evaluate)

    def _arrays(self, named: Mapping[Any, Any], keys: Iterable[Any]) -> list[Array]:
        """Return views of the arrays. A network's are ordered by layer and shaped (out, in)."""
        if self._is_network:
            return [np.asarray(named[key]).T for key in sorted(keys, key=_place_in_network)]
        return [np.asarray(named[key], np.result_type(np.asarray(named[key]), 0.0)) for key in keys]

    def _update(self, params: Any, grads: Any, loss: float, evaluate: Any) -> None:
        if self.form.second_order:
            raise BadInput(
                tr("{name} needs second derivatives, which only surfaces have", name=self.name)
            )
        arrays = self._arrays(params, params)
        first = loss, self._arrays(grads, params)
        with guarded(self):
            run = self._run or TorchRun(self, self.form, arrays, self._first_lr, self._seed)
        self._run = run
        guarded_call(self, partial(run.step, arrays, first, evaluate, self.lr))
        for key, array in zip(params, arrays, strict=True):
            if not isinstance(params[key], np.ndarray):
                params[key] = float(array)

    @contextlib.contextmanager
    def evaluating(self, params: Mapping[Any, Any]) -> Iterator[None]:
        if not self.has_eval_mode or self._run is None:
            yield
            return
        arrays = self._arrays(params, params)
        trained = [array.copy() for array in arrays]
        with guarded(self):
            self._run.to_eval_weights(arrays)
        try:
            yield
        finally:
            for array, saved in zip(arrays, trained, strict=True):
                array[...] = saved

    def steps_on(self, problem: Problem, x: Any, y: Any) -> Iterator[Step]:
        """x and y are one float64 tensor. If the class fails on that, it runs again in float32."""
        form = replace(self.form, matrix=self.form.matrix or getattr(self, "shape", "") == "matrix")
        done = 0
        try:
            for step in guarded_steps(self, partial(self._steps, form, problem, x, y)):
                yield step
                done += 1
        except BadInput:
            again = partial(self._steps, replace(form, dtype="float32"), problem, x, y)
            yield from itertools.islice(guarded_steps(self, again), done, None)

    def _steps(self, form: TensorForm, problem: Problem, x: Any, y: Any) -> Iterator[Step]:
        point = np.array([x, y], float).reshape(-1)
        axes: Array = point.reshape(2, *np.shape(x))
        value = problem.surface.compiled(arrays=True).value
        # torch takes one lr. Most steps are in proportion to it, and batch.py checks that they are.
        many_rates = np.ndim(self.lr) > 0
        lr = float(np.max(self.lr)) if many_rates else self.lr

        def evaluate(gradient: Any) -> Evaluation:
            grad = np.empty_like(axes)
            grad[0], grad[1] = gradient(*axes)
            return float(np.sum(value(*axes))), [grad]

        run = TorchRun(self, form, [point], lr, problem.seed)
        for _, factor, gradient in problem.stages(arrays=True):
            before = axes.copy()
            first: Evaluation = evaluate(gradient)
            if form.second_order:
                a, b, d = problem.surface.hessian(*axes)
                run.hessian = np.array([[a, b], [b, d]])
            run.step([point], first, partial(evaluate, gradient), lr * factor)
            if many_rates:
                axes[...] = before + (axes - before) * (self.lr / lr)
            shown = axes.copy()
            if self.has_eval_mode:
                run.to_eval_weights([shown.reshape(-1)])
            both = np.array([*shown, *first[1][0]])
            new_x, new_y, gx, gy = both.tolist() if both.ndim == 1 else both
            yield new_x, new_y, gx, gy, (), ()


def _place_in_network(key: str) -> tuple[int, bool]:
    """W1, gamma1, b1, W2…, which is the order of `parameters()` in a torch model."""
    return int(re.sub(r"\D", "", key) or 0), key.startswith("b")
