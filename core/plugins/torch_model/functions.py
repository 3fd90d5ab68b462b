"""Measures activation functions and attention, whether or not a module wraps them."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from ravine.core.plugins.torch_model.tensors import floats_in

QUERIES = 64  # the last ones of the first sample are enough to tell how sharp attention is
MAX_HEADS = 128  # a tensor of this size or less can hold a scale for each head
MIN_KEYS = 4  # a query with fewer keys to choose from is left out
NEAR_ZERO = 0.01  # a GELU's output and slope are about this small below an input of −3

RELUS = {functional.relu, functional.relu6, torch.relu, torch.relu_, torch.Tensor.relu}
RELUS |= {torch.Tensor.relu_, functional.gelu, functional.silu, functional.mish}
RELUS |= {functional.hardswish}
SOFTMAXES = {functional.softmax, torch.softmax, torch.Tensor.softmax}
LIMITS = dict.fromkeys((torch.tanh, torch.Tensor.tanh), (-1.0, 1.0))
LIMITS |= dict.fromkeys((torch.sigmoid, torch.Tensor.sigmoid), (0.0, 1.0))
MATMULS = {torch.matmul, torch.bmm, torch.einsum, torch.Tensor.matmul, torch.Tensor.bmm}
QUOTIENTS = {torch.div, torch.Tensor.div, torch.Tensor.div_}
SCALINGS = {*QUOTIENTS, torch.mul, torch.Tensor.mul, torch.Tensor.mul_}
WATCHED = {*RELUS, *SOFTMAXES, *LIMITS, *MATMULS, *SCALINGS}
WATCHED |= {functional.scaled_dot_product_attention, functional.multi_head_attention_forward}


class Watching(TorchFunctionMode):  # type: ignore[misc]
    """Calls `seen(function, args, kwargs, result)` after each of the WATCHED functions.

    Calls `used(weights)` whenever a function's result depends on weights that need a gradient.
    """

    def __init__(
        self, seen: Callable[[Any, Any, Any, Any], None], used: Callable[[Any], None]
    ) -> None:
        super().__init__()
        self._seen, self._used = seen, used

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor) and result.grad_fn:
            for x in (*args, *(kwargs or {}).values()):
                if isinstance(x, torch.nn.Parameter) and x.requires_grad:
                    self._used(x)
        if func in WATCHED and args and any(True for _ in floats_in(result)):
            with torch.no_grad():
                self._seen(func, args, kwargs or {}, result)
        return result


def dead_fraction(output: Any, unit_axis: int) -> tuple[float, int]:
    """The fraction of a ReLU's units that are dead, and the values that each has.

    A smooth ReLU also learns from negative values, so those must all be near zero.
    """
    others = [axis for axis in range(output.ndim) if axis != unit_axis % max(output.ndim, 1)]
    highs, lows = (output.amax(others), output.amin(others)) if others else (output, output)
    dead = (highs <= 0) & (lows > -NEAR_ZERO)
    return float(dead.float().mean()), output.numel() // dead.numel()


def scales_down(function: Any, args: Any) -> bool:
    """Whether this product or quotient could be the division of attention's scores by √d."""
    factor = args[-1] if isinstance(args[0], torch.Tensor) else args[0]
    if isinstance(factor, torch.Tensor):
        return any(isinstance(x, torch.Tensor) and x.numel() <= MAX_HEADS for x in args)
    return bool(abs(factor) > 1 if function in QUOTIENTS else abs(factor) < 1)


def sharpness(weights: Any) -> float:
    """How much attention prefers one key: 0 if all keys weigh the same, and 1 if one has it all.

    `weights` is [sample, …, query, key]. This is the median over the heads. Each head's favourite
    key is left out, because trained models put unneeded attention there (an attention sink).
    """
    weights = (weights[0] if weights.ndim > 2 else weights)[..., -QUERIES:, :].float().nan_to_num()
    heads = weights.reshape(-1, *weights.shape[-2:])
    keys = (heads > 0).any(0).sum(-1) - 1  # a mask hides a key from every head
    if keys.max() < MIN_KEYS:  # either there are few keys, or the other weights have underflowed
        return float(heads.amax(-1).mean()) if heads.shape[-1] >= 2 * MIN_KEYS else 0.0
    favourite = heads.mean(1, keepdim=True).argmax(-1, keepdim=True)
    others = heads.scatter(-1, favourite.expand(-1, heads.shape[1], 1), 0)
    strongest = (others.amax(-1) / others.sum(-1)).nan_to_num(1)
    excess = (strongest - 1 / keys) / (1 - 1 / keys)
    return float(excess[:, keys >= MIN_KEYS].mean(1).median())


def multi_head_weights(
    query: Any, key: Any, value: Any, width: int, heads: int, *rest: Any, **options: Any
) -> Any:
    """Each head's weights for the first sample, which nn.MultiheadAttention does not return."""
    options |= {"need_weights": True, "average_attn_weights": False, "training": False}
    is_batched = query.ndim == 3
    if is_batched:
        query, key, value = (x[:, :1] for x in (query, key, value))
        if options.get("key_padding_mask") is not None:
            options["key_padding_mask"] = options["key_padding_mask"][:1]
        if options.get("attn_mask") is not None and options["attn_mask"].ndim == 3:
            options["attn_mask"] = options["attn_mask"][:heads]
    forward = functional.multi_head_attention_forward
    weights: Any = forward(query, key, value, width, heads, *rest, **options)[1]
    return weights if is_batched else weights[None]


def attention_weights(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    """The weights of the last queries, which torch's fused attention does not return."""
    length = query.shape[-2]
    query, key = (x[:1] if x.ndim > 2 else x[None] for x in (query, key))
    if enable_gqa:
        key = key.repeat_interleave(query.shape[-3] // key.shape[-3], -3)
    scores = query[..., -QUERIES:, :].float() @ key.float().mT
    scores *= query.shape[-1] ** -0.5 if scale is None else scale
    if is_causal:
        attn_mask = torch.ones(length, key.shape[-2], dtype=torch.bool, device=key.device).tril()
    if attn_mask is not None:
        mask = torch.atleast_2d(attn_mask)[..., -QUERIES:, :]
        mask = mask[:1] if mask.ndim == scores.ndim else mask
        is_flags = mask.dtype == torch.bool
        scores = scores.masked_fill(~mask, -math.inf) if is_flags else scores + mask
    return scores.softmax(-1)
