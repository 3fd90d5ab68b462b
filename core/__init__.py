"""Ravine's maths. Nothing here imports Qt."""

from ravine.core.descent import Path as Path
from ravine.core.descent import descend as descend
from ravine.core.errors import BadInput as BadInput
from ravine.core.optimizers import *  # noqa: F403  (a new optimizer needs no edit here)
from ravine.core.rule import Optimizer as Optimizer
from ravine.core.surfaces import surface as surface
