"""The surface for a name, a typed formula or a Python function."""

import math
import re
import types
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ravine.core.base.errors import BadInput, nearest, quoted, unknown
from ravine.core.base.language import tr, translatable
from ravine.core.landscape import built_in_surfaces
from ravine.core.landscape.surface_base import Point, Surface
from ravine.core.settings.catalog import Catalog
from ravine.core.symbolic.formula import read_formula
from ravine.core.symbolic.spelling import Unclear

SurfaceSource = Surface | str | Callable[..., Any]

NAME = re.compile(r"\s*[A-Za-z]{3}[\w-]*\s*")  # more likely a surface's name than a formula
# A typed formula starts at the first of these where it is defined and not flat.
TYPED_STARTS = [(r * x, r * y) for r in (1, 0.4, 0.1) for y in (2, -2) for x in (-4, 4)]


@lru_cache(maxsize=256)
def _typed(text: str) -> type[Surface]:
    """The surface for a text that names none. A misspelled name is reported as a name."""
    body = {"formula": text, "__doc__": translatable("A typed formula.")}
    kind: type[Surface]
    kind = types.new_class(  # not translated
        "Formula", (Surface,), {"name": text}, lambda ns: ns.update(body)
    )
    try:
        first, second = read_formula(text).variables
        kind().compiled(arrays=True)
    except Unclear as error:
        kind.mistake = error
        return kind
    except BadInput:
        if NAME.fullmatch(text) and (nearest(text, SURFACES.names) or "x" not in text.lower()):
            raise _unknown_surface(text) from None
        raise
    if NAME.fullmatch(text) and max(len(first.label), len(second.label)) > 2:
        raise _unknown_surface(text)
    if named := next((v.label for v in (first, second) if v.label in SURFACES), None):
        raise BadInput(
            tr(
                "'{named}' is a surface; to use it in a formula, write out its own formula",
                named=named,
            )
        )
    kind.variables = first.label, second.label
    kind.start = next(
        (start for start in TYPED_STARTS if _has_gradient_at(kind(), start)), kind.start
    )
    return kind


def _unknown_surface(text: str) -> BadInput:
    return unknown("surface", text, [*SURFACES.names, tr("or a formula in x and y")])


def _has_gradient_at(f: Surface, point: Point) -> bool:
    return math.isfinite(f(*point)) and 1e-6 < math.hypot(*f.gradient(*point)) < 1e12


SURFACES: Catalog[Surface] = Catalog.of_module("surface", Surface, vars(built_in_surfaces), _typed)


def surface(name: SurfaceSource, **settings: Any) -> Surface:
    """A built-in surface, a formula such as "x^2/20 + y^2", or a function of numpy operations.

    A function becomes a formula. It gets `settings` as its keyword arguments.
    """
    if isinstance(name, Surface):
        _check_keys(type(name), settings)
        return replace(name, **settings) if settings else name
    if callable(name):
        return _of_function(partial(name, **settings) if settings else name)
    if not isinstance(name, str):
        raise BadInput(
            tr(
                "Expected a surface, its name, a formula or a function, not {value}.",
                value=quoted(name),
            )
        )
    _check_keys(SURFACES[name], settings)
    f = SURFACES[name](**settings)
    f.check()
    return f


def _check_keys(kind: type[Surface], settings: Mapping[str, Any]) -> None:
    known = [each.name for each in fields(kind)]
    for key in settings:
        if key not in known:
            raise unknown(tr("setting of {name}", name=kind.name), key, known)


def _of_function(given: Callable[..., Any]) -> Surface:
    from ravine.core.symbolic.python_function import formula_of, of_two

    function, names = of_two(given)
    f = surface(formula_of(function, names))
    for x, y in np.random.default_rng(0).normal(size=(24, 2)) * np.geomspace(0.1, 5, 24)[:, None]:
        with np.errstate(all="ignore"):
            expected = np.asarray(function(x, y), float).item()
        if math.isfinite(expected) and not np.isclose(f(x, y), expected, rtol=1e-6, atol=1e-9):
            problem = tr(
                "The function differs from its formula at ({x:.3g}, {y:.3g}). It must use no "
                "random numbers, and both choices of an np.where must be defined everywhere.",
                x=x,
                y=y,
            )
            raise BadInput(problem)
    return f


def may_have_holes(f: Surface) -> bool:
    """A built-in surface is finite wherever the coordinates are; a formula may not be."""
    return f.name not in SURFACES
