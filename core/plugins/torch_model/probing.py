"""Measures a user's model under one initializer, and judges it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch

from ravine.core.activations import MAX_ROWS
from ravine.core.activations.as_is import AsIs
from ravine.core.activations.named_verdicts import NamedLayer, judge_named
from ravine.core.activations.propagation import LayerStatistics, measure
from ravine.core.activations.spread import Spread
from ravine.core.activations.untrained import GRADIENT
from ravine.core.activations.user_models import Probed, Subject
from ravine.core.base.cache import Cache
from ravine.core.base.errors import BadInput, under
from ravine.core.base.language import tr
from ravine.core.base.processor import one_blas_thread
from ravine.core.base.progress import Report, stoppable, waiting
from ravine.core.network.model.initializers import Initializer
from ravine.core.network.model.network import random_stream
from ravine.core.plugins.seeded_random import SeededRandom
from ravine.core.plugins.torch_model import layer_choice
from ravine.core.plugins.torch_model.adapter import Call, TorchModel
from ravine.core.plugins.torch_model.borrowing import check_module, with_borrowed
from ravine.core.plugins.torch_model.errors import place_of, plain_errors
from ravine.core.plugins.torch_model.redrawing import is_norm, redraw
from ravine.core.plugins.torch_model.tensors import floats_in

COUNTED = 50_000  # the values of a larger layer that its histogram counts


class Prober:
    """The `UserModel` of a function that returns a module and its inputs."""

    def __init__(self, title: str, make: Callable[[], Any], layers: Sequence[str] = ()) -> None:
        self._title, self._make, self._layers = title, make, layers
        self._registered: set[Any] = set()
        self._results = Cache[Probed](4 * MAX_ROWS)

    def probed(self, initializer: Initializer, seed: int, block: str, report: Report) -> Probed:
        def compute() -> Probed:
            module, _ = stoppable(lambda: self._made, waiting(report, 0))
            work = partial(self._measure, initializer, seed, block, report)
            return with_borrowed(module, seed, work)

        return self._results.get((initializer, seed, block), compute)

    @cached_property
    def _made(self) -> tuple[Any, Any]:
        with plain_errors(self._make):
            made = SeededRandom(0).call(self._make)
        if not (isinstance(made, tuple | list) and len(made) == 2):
            raise BadInput(
                tr(
                    "{place}a function in MODELS must return (module, inputs), not a {kind}",
                    place=place_of(self._make),
                    kind=type(made).__name__,
                )
            )
        check_module(made[0])
        self._registered = set(made[0].parameters())  # before borrowing puts copies in their place
        return made[0], made[1]

    def _measure(self, initializer: Initializer, seed: int, block: str, report: Report) -> Probed:
        module, inputs = self._made
        is_training = module.training
        main = {layer for _, layer in layer_choice.main_layers("", module)}
        shown, available = self._choose(module, block)
        trainable = {x for x in module.modules() if any(p.requires_grad for p in x.parameters())}
        model = TorchModel(module, shown)

        def counted(name: str) -> int:
            return COUNTED if name in model.shown_calls else 0

        with plain_errors(self._make, lambda: model.running):
            if not isinstance(initializer, AsIs):
                redraw(module, initializer, seed, waiting(report, 0))
            # Hooks cannot see into compiled code. BLAS's idle threads would compete with torch's.
            with torch.compiler.set_stance("force_eager"), one_blas_thread():
                rng = random_stream(seed, GRADIENT)
                profile = measure(model, [inputs], rng, report=report, counted=counted)
        has_overflowed = any(layer.output.overflowed for layer in profile.layers)
        if has_overflowed and any(tensor.isnan().any() for tensor in floats_in(inputs)):
            raise BadInput(
                tr(
                    "the inputs hold NaN, so the model cannot be judged. Look for gaps in the "
                    "data, or a division by a std of 0"
                )
            )
        measured = {layer.name: layer for layer in profile.layers}
        found = {call: _completed(measured[call.name], call) for call in model.calls}
        layers = tuple(found[call] for call in model.calls if call.name in model.shown_calls)
        if not layers:
            raise BadInput(
                tr("none of the chosen layers gave a floating-point tensor for this input")
            )
        is_sampled = any(layer.output.count > COUNTED for layer in layers)
        has_weights = layer_choice.has_parameters(module)
        weighted = (x for x in reversed(model.calls) if layer_choice.has_parameters(x.module))
        head = next((call for call in weighted if call.module in main), None)
        judged = [
            NamedLayer(
                found[call],
                is_main=call.module in main,
                has_free_scale=call.has_free_scale,
                has_norm=any(map(is_norm, call.module.modules())),
                is_reached=call.is_reached,
                is_trainable=call.module in trainable,
                trials=call.trials,
                sharpness=call.sharpness,
                is_unscaled=call.is_unscaled,
                is_identical=call.is_identical,
                sets_scale=call.sets_scale,
                is_zero_head=call is head and _has_zero_weights(call.module),
            )
            for call in model.calls
            if call.depends_on_weights or not has_weights
        ]
        outside = model.outside_weights()
        unregistered = next((outside[x] for x in outside if x not in self._registered), "")
        called = {call.module for call in model.calls}
        inner = layer_choice.all_layers("", module)
        return Probed(
            replace(profile, layers=layers),
            judge_named(judged, unregistered),
            tuple(name for name, x in inner if x in called and layer_choice.is_block(x)),
            Subject(self._title, is_training, block, len(shown), available),
            COUNTED if is_sampled else None,
        )

    def _choose(self, module: Any, block: str) -> tuple[set[Any], int]:
        """The modules to show, and the number that they were taken from."""
        if block:
            with under("activations.block"):
                opened = layer_choice.named_layers(module, [block])
            layers = [x for named in opened for x in layer_choice.main_layers(*named)]
            return {x for _, x in layer_choice.readable(layers) + opened}, len(layers)
        if self._layers:
            with under("layers"):
                return {x for _, x in layer_choice.named_layers(module, self._layers)}, 0
        layers = layer_choice.main_layers("", module)
        return {x for _, x in layer_choice.readable(layers)}, len(layers)


def _has_zero_weights(module: Any) -> bool:
    return any(not x.any() for name, x in module.named_parameters() if name.endswith("weight"))


def _completed(layer: LayerStatistics, call: Call) -> LayerStatistics:
    """Add what the hooks could not tell. Counts are of the whole layer, even if it was sampled."""
    if layer.output.overflowed:
        return layer
    gradient = replace(layer.gradient, count=call.gradient_size)
    if not (layer.gradient.count or gradient.overflowed):
        gradient = replace(Spread.of_gradient(np.zeros(1), histogram=True), count=0)
    return replace(layer, dead=call.dead, saturated=call.saturated, gradient=gradient)
