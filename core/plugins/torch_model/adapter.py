"""A borrowed torch model behind our own `Model` protocol."""

import weakref
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import nn

from ravine.core.activations.propagation import COMPARED, are_identical, saturated_count
from ravine.core.activations.spread import sample_places
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.elementwise import Array
from ravine.core.network.model import Hooks, Mode, Observation
from ravine.core.network.model.parameters import Parameter, Parameters
from ravine.core.plugins.torch_model import functions
from ravine.core.plugins.torch_model.borrowing import keeping_gradients
from ravine.core.plugins.torch_model.errors import place_of
from ravine.core.plugins.torch_model.layer_choice import all_layers, has_parameters, is_block
from ravine.core.plugins.torch_model.redrawing import EMBEDDINGS, is_norm
from ravine.core.plugins.torch_model.tensors import as_array, floats_in, mapped

SAMPLE = 4096  # values of a layer that is checked but not shown
MAX_CALLS = 200  # of one module; later ones are not measured


@dataclass(eq=False)
class Call:
    """What one call of a module did, beyond the statistics of its output."""

    module: Any
    name: str  # the second call of "relu" is "relu#2"
    output: Any = lambda: None  # a weak reference
    depends_on_weights: bool = False
    sets_scale: bool = False  # it is a norm or an embedding, or ends in one
    has_free_scale: bool = False  # it sets the scale, or a norm reads its output
    is_reached: bool = False
    gradient_size: int = 0  # the number of values in the output whose gradient was measured
    dead: float = 0.0
    trials: int = 0
    saturated: float = 0.0
    has_scores: bool = False  # it has multiplied two of its tensors, as attention does
    is_scaled: bool = False  # it has scaled a tensor down
    sharpness: float = 0.0
    is_unscaled: bool = False  # its attention came before any scaling
    is_identical: bool = False  # it is the first layer, and all its units compute the same

    def attend(self, weights: Any) -> None:
        self.sharpness = max(self.sharpness, functions.sharpness(weights))
        self.is_unscaled = not self.is_scaled


class _Start(torch.autograd.Function):  # type: ignore[misc]
    """Gives a tensor a gradient, without a copy. Autograd then passes through the layers after it.

    So the weights need no gradients, which saves half of the backward pass and suits frozen ones.
    """

    @staticmethod
    def forward(context: Any, tensor: Any, leaf: Any) -> Any:
        return tensor.detach()

    @staticmethod
    def backward(context: Any, grad: Any) -> tuple[None, None]:
        return None, None


class _Alias(torch.autograd.Function):  # type: ignore[misc]
    """The same values, without a copy, in a tensor that autograd does not treat as a view.

    A view loses its hooks if a later layer changes it in place. Changing its alias keeps them.
    """

    @staticmethod
    def forward(context: Any, tensor: Any) -> Any:
        context.set_materialize_grads(False)
        return tensor.detach()

    @staticmethod
    def backward(context: Any, grad: Any) -> Any:
        return grad


class TorchModel:
    """It adds hooks and changes flags, so the module must be borrowed. It keeps its own mode."""

    def __init__(self, module: Any, shown: Collection[Any] = ()) -> None:
        self.module = module
        self.calls: list[Call] = []  # in the order in which they ended
        self.shown_calls: set[str] = set()
        self._users: dict[Any, str] = {}  # the module that first used each of the weights
        self._other_gradients: dict[Call, Array] = {}  # of calls whose first output is unused
        self._shown = set(shown)
        self._names = {x: name for name, x in reversed(all_layers("", module))}
        self._names[module] = type(module).__name__
        self._hooks = Hooks()
        self._counts = Counter[Any]()
        self._running: list[Call] = []
        self._outputs: list[Any] = []
        self._unit_axis = -1
        self._has_met_weights = self._has_met_units = self._is_going_back = False
        self._leaf = torch.zeros((), requires_grad=True)

    @cached_property
    def parameters(self) -> Parameters:
        """Matrices are [unit, input]. Call `load` after writing to them."""
        return Parameters(
            Parameter(name, as_array(p).reshape(len(p) if p.ndim > 1 else 1, -1), p.ndim > 1)
            for name, p in self.module.named_parameters()
            if p.is_floating_point()
        )

    @property
    def running(self) -> str:
        """The name of the innermost module that has begun and not ended, as after an error."""
        return self._running[-1].name if len(self._running) > 1 else ""

    def outside_weights(self) -> dict[Any, str]:
        """Those that were used but are not among the module's, each with the name of its user."""
        own = set(self.module.parameters())
        return {weights: name for weights, name in self._users.items() if weights not in own}

    def load(self) -> None:
        """Give the module the values of `parameters`, without a copy where that is possible."""
        for p, values in self._views:
            if p.data_ptr() != values.data_ptr():
                p.data = values.to(p.device, p.dtype)

    def store(self) -> None:
        """Give `parameters` the module's values."""
        for p, values in self._views:
            values.copy_(p.detach())

    @cached_property
    def _views(self) -> list[tuple[Any, Any]]:
        found = dict(self.module.named_parameters())
        arrays = self.parameters.values.items()
        return [(found[key], torch.from_numpy(x).view(found[key].shape)) for key, x in arrays]

    def state(self) -> dict[str, Array]:
        tensors = *self.module.named_parameters(), *self.module.named_buffers()
        return {name: as_array(tensor).copy() for name, tensor in tensors}

    def forward(self, x: Any, mode: Mode) -> Array:
        """Return zeros in the place of all the outputs that have a gradient, as one row."""
        x = mapped(lambda tensor: tensor.detach().clone(), x)  # the model may change its input
        with torch.enable_grad(), functions.Watching(self._on_function, self._on_weights):
            if isinstance(x, Mapping):
                output = self.module(**x)
            else:
                output = self.module(*x) if type(x) in (tuple, list) else self.module(x)
        self._outputs = [tensor for tensor in floats_in(output) if tensor.requires_grad]
        if not self._outputs:
            raise BadInput(
                tr(
                    "{place}the model returns nothing that has a gradient. Return floating-point "
                    "tensors, without detach, argmax or no_grad.",
                    place=place_of(self.module.forward),
                )
            )
        return np.broadcast_to(np.float32(0), (1, sum(x.numel() for x in self._outputs)))

    def backward(self, grad: Array) -> None:
        outputs, self._outputs, self._is_going_back = self._outputs, [], True
        pieces = torch.from_numpy(grad[0]).split([x.numel() for x in outputs])
        grads = [piece.view(x.shape).to(x) for piece, x in zip(pieces, outputs, strict=True)]
        with keeping_gradients(self.outside_weights()):  # these were not borrowed
            torch.autograd.backward(outputs, grads)
        while self._other_gradients:
            call, values = self._other_gradients.popitem()
            self._hooks.backward(call.name, values)

    @contextmanager
    def hooked(self, hooks: Hooks) -> Iterator[None]:
        self._hooks = hooks
        with ExitStack() as handles:
            for module in self._names:
                is_used_directly = is_block(module) or module is self.module  # not by a layer
                for p in module.parameters(recurse=not is_used_directly):
                    p.requires_grad_(is_used_directly and p.is_floating_point())
                handles.enter_context(module.register_forward_pre_hook(self._before))
                handles.enter_context(module.register_forward_hook(self._after))
            yield

    def _before(self, module: Any, args: Any) -> None:
        self._counts[module] += not self._is_going_back
        count, name = self._counts[module], self._names[module]
        self._running.append(Call(module, name if count <= 1 else f"{name}#{count}"))
        self._has_met_weights |= has_parameters(module, recurse=False)
        if is_norm(module):
            for call in self._sources_of(next(floats_in(args), None)):
                call.has_free_scale = True

    def _after(self, module: Any, args: Any, output: Any) -> Any:
        call = self._running.pop()
        has_weights = not is_block(module) and has_parameters(module)
        if has_weights:
            self._has_met_weights = True
            if not is_norm(module):
                self._unit_axis = 1 if hasattr(module, "kernel_size") else -1
        earlier = self._sources_of(next(floats_in(output), None))
        is_traced = torch.is_grad_enabled() and module is not self.module
        if is_traced and (has_weights or (module in self._shown and not self._has_met_weights)):
            output = mapped(self._started, output)
        tensors = list(floats_in(output))
        # A module such as Identity returns its input, which the model may still use by that name.
        is_input = any(x is output for x in args) and not has_parameters(module)
        if is_traced and not (earlier or is_input):  # an earlier call has made an alias already
            output = mapped(lambda x: _Alias.apply(x) if x.requires_grad else x, output)
        passed_on = next(floats_in(output), None)
        if tensors and self._is_going_back:  # a checkpointed part runs again
            self._watch_gradients([x for x in self.calls if x.module is module], tensors)
        elif tensors and self._is_measured(call):
            call.depends_on_weights = self._has_met_weights and (
                tensors[0].requires_grad or has_parameters(module)
            )
            call.sets_scale = is_norm(module) or isinstance(module, EMBEDDINGS)
            call.has_free_scale = call.sets_scale
            for inner in earlier:
                inner.output = weakref.ref(passed_on)
            if earlier and is_block(module):  # it returns what its last part returned
                last = earlier[0]
                call.dead, call.saturated = last.dead, last.saturated
                call.sets_scale, call.has_free_scale = last.sets_scale, last.has_free_scale
            call.output = weakref.ref(passed_on)
            self._observe(call, tensors, has_weights and not call.has_free_scale)
        return output

    def _is_measured(self, call: Call) -> bool:
        module = call.module
        if module is self.module and is_block(module) and module not in self._shown:
            return not self.calls or bool(call.sharpness)  # no child has shown this
        return self._counts[module] <= MAX_CALLS and (
            self._has_met_weights or module in self._shown
        )

    def _started(self, tensor: Any) -> Any:
        is_start = tensor.is_floating_point() and not tensor.requires_grad
        return _Start.apply(tensor, self._leaf) if is_start else tensor

    def _observe(self, call: Call, tensors: list[Any], has_units: bool) -> None:
        output = tensors[0]
        if has_units and output.ndim > 1 and not self._has_met_units:
            self._has_met_units = True
            samples = output.detach()[: COMPARED if output.ndim == 2 else 1]
            units = samples.movedim(self._unit_axis, -1).flatten(0, -2)
            call.is_identical = are_identical(as_array(units))
        self.calls.append(call)
        if call.module is self.module and not self.calls[:-1]:
            self._shown.add(self.module)  # there is nothing else to show
        if call.module in self._shown:
            self.shown_calls.add(call.name)
        self._hooks.forward(Observation(call.name, np.zeros((1, 1)), self._values(call, output)))
        self._watch_gradients([call], tensors)

    def _watch_gradients(self, calls: list[Call], tensors: list[Any]) -> None:
        def arrived(is_first: bool, grad: Any) -> None:
            for call in calls if grad is not None else ():
                if is_first:
                    self._hooks.backward(call.name, self._values(call, grad))
                    self._other_gradients.pop(call, None)
                elif not call.is_reached:
                    self._other_gradients[call] = self._values(call, grad).copy()
                if is_first or not call.is_reached:
                    call.is_reached, call.gradient_size = True, grad.numel()

        for tensor in tensors:
            if tensor.requires_grad:
                tensor.register_hook(partial(arrived, tensor is tensors[0]))

    def _values(self, call: Call, tensor: Any) -> Array:
        if call.module in self._shown or tensor.numel() <= SAMPLE:
            return as_array(tensor).reshape(-1)
        places = sample_places(tensor.numel(), SAMPLE)
        return as_array(tensor.detach().take(torch.from_numpy(places).to(tensor.device)))

    def _sources_of(self, tensor: Any) -> list[Call]:
        """The calls that returned this very tensor, the newest first."""
        if tensor is None:
            return []
        return [call for call in reversed(self.calls[-MAX_CALLS:]) if call.output() is tensor]

    def _on_weights(self, weights: Any) -> None:
        self._users.setdefault(weights, self.running or self._names[self.module])

    def _on_function(self, function: Any, args: Any, kwargs: Any, result: Any) -> None:
        if not self._running:
            return
        call = self._running[-1]
        if function in functions.MATMULS:
            call.has_scores = True
        elif function in functions.SCALINGS:
            call.is_scaled |= functions.scales_down(function, args)
        elif function is nn.functional.scaled_dot_product_attention:
            call.is_scaled |= (kwargs.get("scale") or 0) < 1
            call.attend(functions.attention_weights(*args, **kwargs))
        elif function is nn.functional.multi_head_attention_forward:
            call.is_scaled = True
            call.attend(functions.multi_head_weights(*args, **kwargs))
        elif function in functions.SOFTMAXES:
            call = self._running[-2:][0] if isinstance(call.module, nn.Softmax) else call
            if call.has_scores and result.ndim > 1:
                call.attend(result)
        else:
            self._on_activation(function, call, args[0], result)

    def _on_activation(self, function: Any, call: Call, x: Any, result: Any) -> None:
        """Record an activation function for its own module, or for the layer that feeds it."""
        feeding = self._sources_of(x) if is_block(call.module) else []
        call = feeding[0] if feeding else call
        if function in functions.RELUS:
            call.dead, call.trials = functions.dead_fraction(result, self._unit_axis)
        elif feeding or isinstance(call.module, nn.Tanh | nn.Sigmoid):  # not GELU's own tanh
            limits = functions.LIMITS[function]
            call.saturated = saturated_count(as_array(result), limits) / result.numel()
