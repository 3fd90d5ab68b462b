"""The built-in optimizers. To add one, write its class in one of the five modules below."""

from ravine.core.optimizers import classic, like_optax, like_torch, line_search, matrix
from ravine.core.optimizers.classic import *  # noqa: F403
from ravine.core.optimizers.like_optax import *  # noqa: F403
from ravine.core.optimizers.like_torch import *  # noqa: F403
from ravine.core.optimizers.line_search import *  # noqa: F403
from ravine.core.optimizers.matrix import *  # noqa: F403
from ravine.core.optimizers.shared import Family
from ravine.core.rule import Optimizer
from ravine.core.settings.catalog import Catalog

BUILT_IN = tuple(
    kind
    for module in (classic, like_torch, like_optax, matrix, line_search)
    for kind in Catalog.of_module("optimizer", Optimizer, vars(module))
)
OPTIMIZERS = Catalog("optimizer", BUILT_IN)  # plug-ins add theirs


def by_family() -> dict[Family, list[type[Optimizer]]]:
    """The optimizers as the menus group them."""
    groups: dict[Family, list[type[Optimizer]]] = {family: [] for family in Family}
    for kind in OPTIMIZERS:
        family = vars(kind).get("family", Family.OWN) if kind in BUILT_IN else Family.OWN
        groups[family].append(kind)
    return groups
