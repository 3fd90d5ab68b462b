"""Runs a user's model on copies of its tensors, and then puts everything back."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import nn

from ravine.core.base.errors import BadInput, quoted
from ravine.core.base.language import tr
from ravine.core.plugins.seeded_random import SeededRandom

T = TypeVar("T")

# Two jobs must not borrow one model at the same time, and models may share their modules.
_lock = threading.RLock()


def check_module(model: Any) -> None:
    if not isinstance(model, nn.Module):
        raise BadInput(tr("the model must be a torch.nn.Module, not {model}", model=quoted(model)))
    if any(isinstance(module, torch.jit.ScriptModule) for module in model.modules()):
        raise BadInput(
            tr("a TorchScript model cannot be examined. Pass the module that it came from.")
        )
    for name, tensor in (*model.named_parameters(), *model.named_buffers()):
        if nn.parameter.is_lazy(tensor):
            raise BadInput(
                tr("{name} is lazy and has no shape yet. Call the model once first.", name=name)
            )
        if tensor.is_meta:
            raise BadInput(tr("{name} is on the meta device, so it has no values", name=name))


def with_borrowed(model: Any, seed: int, work: Callable[[], T]) -> T:
    """Return the result of `work`, which may change the model and draw random numbers."""
    gpus = {p.device.index for p in model.parameters() if p.is_cuda}
    with _lock, torch.inference_mode(False), torch.random.fork_rng(gpus), _restoring(model):
        _copy_tensors(model)
        result: T = SeededRandom(seed).call(work)
    return result


@contextmanager
def keeping_gradients(tensors: Iterable[Any]) -> Iterator[None]:
    saved = [(tensor, tensor.grad) for tensor in tensors]
    try:
        for tensor, _ in saved:
            tensor.grad = None  # a backward pass would add to the old one in place
        yield
    finally:
        for tensor, grad in saved:
            tensor.grad = grad


@contextmanager
def _restoring(model: Any) -> Iterator[None]:
    """Put back each module's attributes, and what its lists, sets and dicts hold.

    That covers its parameters, buffers, hooks and mode, and whatever its `forward` stores.
    """
    attributes = [vars(module) for module in model.modules()]
    inner = [x for found in attributes for x in found.values() if isinstance(x, dict | list | set)]
    saved = [(container, container.copy()) for container in (*attributes, *inner)]
    try:
        yield
    finally:
        for container, content in saved:
            # Only changed ones are written to, because some dicts are read-only.
            if (container or content) and _identities(container) != _identities(content):
                container.clear()
                (container.extend if isinstance(container, list) else container.update)(content)


def _identities(items: Any) -> list[int]:
    return [*map(id, items), *map(id, items.values() if isinstance(items, dict) else ())]


def _copy_tensors(model: Any) -> None:
    """Give each module copies of its tensors. Tied ones stay tied."""
    copies: dict[int, Any] = {}
    for module in model.modules():
        tensors = [
            *module.named_parameters(recurse=False, remove_duplicate=False),
            *module.named_buffers(recurse=False, remove_duplicate=False),
            *((key, x) for key, x in vars(module).items() if isinstance(x, torch.Tensor)),
        ]
        for name, tensor in tensors:
            if id(tensor) not in copies:
                copy = tensor.detach().clone()
                is_parameter = isinstance(tensor, nn.Parameter)
                copies[id(tensor)] = (
                    nn.Parameter(copy, tensor.requires_grad) if is_parameter else copy
                )
            setattr(module, name, copies[id(tensor)])
