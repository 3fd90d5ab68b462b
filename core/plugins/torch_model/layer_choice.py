"""Chooses which of a model's modules are shown as its layers."""

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from torch import nn
from torch.nn.modules import activation, dropout
from torch.nn.utils.parametrize import is_parametrized

from ravine.core.base.errors import BadInput, did_you_mean, quoted
from ravine.core.base.language import sentences, tr

MIN_LAYERS, MAX_LAYERS = 3, 32  # that are chosen by default
LISTS = nn.ModuleList, nn.ModuleDict  # these are never called
UNCHANGING = (nn.Identity, nn.Flatten, nn.Unflatten, *(vars(dropout)[x] for x in dropout.__all__))
ACTIVATIONS = tuple(vars(activation)[x] for x in activation.__all__ if x != "MultiheadAttention")

Named = tuple[str, Any]  # a module, and its name in the whole model


def parts(name: str, module: Any) -> list[Named]:
    """A module's children, with those of its lists in place of the lists."""
    if is_parametrized(module) or isinstance(module, nn.MultiheadAttention):
        return []  # their children only hold weights
    found: list[Named] = []
    for key, child in module.named_children():
        path = f"{name}.{key}" if name else key
        found += parts(path, child) if isinstance(child, LISTS) else [(path, child)]
    return found


def is_block(module: Any) -> bool:
    return bool(parts("", module))


def has_parameters(module: Any, *, recurse: bool = True) -> bool:
    return next(module.parameters(recurse=recurse), None) is not None


def all_layers(name: str, module: Any) -> list[Named]:
    """Every module inside this one that can be called, outermost first."""
    return [x for part in parts(name, module) for x in (part, *all_layers(*part))]


def main_layers(name: str, module: Any) -> list[Named]:
    """The layers that the signal passes in turn. Each repeated block is one of them."""
    found = _opened(name, module) or [(name, module)]
    while len(found) < MIN_LAYERS and any(is_block(x) for _, x in found):
        found = [x for layer in found for x in _opened(*layer) or [layer]]
    return [layer for layer in found if not isinstance(layer[1], UNCHANGING)] or found


def readable(layers: Sequence[Named]) -> list[Named]:
    """At most MAX_LAYERS of them. A long chain shows its activations, as our own networks do."""
    if len(layers) <= MAX_LAYERS:
        return list(layers)
    fewer = [x for x in layers[:-1] if is_block(x[1]) or isinstance(x[1], ACTIVATIONS)]
    layers = [*fewer, layers[-1]] if len(fewer) >= len(layers) / 5 else layers
    places = np.linspace(0, len(layers) - 1, min(len(layers), MAX_LAYERS)).round()
    return [layers[int(place)] for place in places]


def named_layers(model: Any, patterns: Sequence[str]) -> list[Named]:
    """The modules with these names. A `*` stands for any text within one part of a name."""
    modules = dict(model.named_modules(remove_duplicate=False))
    found: list[Named] = []
    for pattern in patterns:
        names = [pattern] if pattern in modules else [x for x in modules if _matches(x, pattern)]
        if not names:
            hint = did_you_mean(pattern, modules) or tr("named_modules() gives the names.")
            raise BadInput(
                sentences(tr("the model has no module {name}.", name=quoted(pattern)), hint)
            )
        for name in names:
            module = modules[name]
            found += parts(name, module) if isinstance(module, LISTS) else [(name, module)]
    return found


def _matches(name: str, pattern: str) -> bool:
    return bool(name) and name.count(".") == pattern.count(".") and fnmatchcase(name, pattern)


def _opened(name: str, module: Any) -> list[Named]:
    """Its parts. A part that only holds other layers is replaced by those layers."""
    found = parts(name, module)
    kinds = Counter(type(part) for _, part in found)
    layers: list[Named] = []
    for path, part in found:
        is_chain = type(part) is nn.Sequential and kinds[nn.Sequential] <= MIN_LAYERS
        layers += _opened(path, part) if is_chain or _has_stack(part) else [(path, part)]
    return layers


def _has_stack(module: Any) -> bool:
    """Whether it holds a list of blocks of one kind, at any depth."""
    for inner in module.modules():
        if isinstance(inner, (nn.Sequential, *LISTS)):
            kinds = Counter(type(child) for child in inner.children() if is_block(child))
            if max(kinds.values(), default=0) > 1:
                return True
    return False
