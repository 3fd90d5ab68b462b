"""How a run ends: the definition of divergence, the ending as a value, and its words."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from ravine.core.base.language import tr, translatable
from ravine.core.elementwise import Array

DIVERGENCE_LIMIT = 1e12


def within_limit(w: Any) -> Any:
    """Whether a parameter has not diverged. This is elementwise, and false for NaN.

    A run has diverged at the first step where a parameter fails this test, or the loss is not
    finite.
    """
    return abs(w) <= DIVERGENCE_LIMIT


def has_diverged(parameters: Array) -> bool:
    """Whether any of these parameters is past the limit, or NaN."""
    return not (within_limit(parameters.min(initial=0)) and within_limit(parameters.max(initial=0)))


class Cause(Enum):
    DIVERGED = auto()
    DIVERGED_LATER = auto()  # at some step after this one, which is the last that was measured
    LOSS_UNDEFINED = auto()  # the point is outside the domain of the formula
    GRADIENT_UNDEFINED = auto()
    DIVISION_BY_ZERO = auto()
    HALTED = auto()  # the optimizer has no next step; the detail is its own message
    STOPPED = auto()  # by the user
    FAILED = auto()  # an error was raised
    LOST = auto()  # a trial gave no result, and its settings are not the reason

    # These describe a path that took all its steps.
    CONVERGED = auto()
    UNSTABLE = auto()  # it ends above its starting loss
    UNFINISHED = auto()


@dataclass(frozen=True)
class Ending:
    """How a run ended. Code tests `cause`; only people read `str(ending)`."""

    cause: Cause
    step: int = 0
    detail: str = ""

    @property
    def diverged(self) -> bool:
        return self.cause in _DIVERGENCE

    @property
    def brief(self) -> str:
        """A word or two, for a table cell."""
        return tr(_WORDS[self.cause][0])

    def __str__(self) -> str:
        if self.cause is Cause.LOST and not self.detail:
            return self.brief
        return tr(_WORDS[self.cause][1], step=self.step, detail=tr(self.detail))


def describe(ending: Ending | None, otherwise: str = "") -> str:
    """The words for an ending, or `otherwise` for a run that did not end early."""
    return str(ending) if ending else otherwise


_DIVERGENCE = {
    Cause.DIVERGED,
    Cause.DIVERGED_LATER,
    Cause.LOSS_UNDEFINED,
    Cause.GRADIENT_UNDEFINED,
    Cause.DIVISION_BY_ZERO,
}

_WORDS = {  # brief, and in full
    Cause.DIVERGED: (translatable("diverged"), translatable("diverged at step {step}")),
    Cause.DIVERGED_LATER: (translatable("diverged"), translatable("diverged after step {step}")),
    Cause.LOSS_UNDEFINED: (translatable("f undefined"), translatable("f undefined at step {step}")),
    Cause.GRADIENT_UNDEFINED: (
        translatable("slope undefined"),
        translatable("slope undefined at step {step}"),
    ),
    Cause.DIVISION_BY_ZERO: (
        translatable("division by zero"),
        translatable("division by zero at step {step}"),
    ),
    Cause.HALTED: (translatable("stopped"), translatable("{detail} at step {step}")),
    Cause.STOPPED: (translatable("stopped"), translatable("stopped at step {step}")),
    Cause.FAILED: (translatable("failed"), translatable("failed")),
    Cause.LOST: (translatable("lost"), translatable("lost: {detail}")),
    Cause.CONVERGED: (translatable("converged"), translatable("converged at step {step}")),
    Cause.UNSTABLE: (translatable("unstable"), translatable("unstable")),
    Cause.UNFINISHED: (translatable("unfinished"), translatable("unfinished")),
}
