"""Deciding whether an exception in a user's optimizer is divergence or a mistake."""

import math
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr, translatable
from ravine.core.landscape.steps import Step
from ravine.core.rule import Halt

OUR_CODE = str(Path(__file__).parents[1])


class Fault(BadInput):
    """A mistake in a user's code. The message gives its file and line."""

    without_name = ""  # the message, without the optimizer's name


def place_in(file: str, line: int) -> str:
    return tr("{file}, line {line}", file=Path(file).name, line=line)


def first_line(error: BaseException) -> str:
    """The type of an error, and the start of its message."""
    detail = error.msg if isinstance(error, SyntaxError) else str(error)
    return ": ".join(filter(None, [type(error).__name__, detail.partition("\n")[0][:400]]))


def fault(error: BaseException, file: str, name: str = "") -> Fault:
    """Describe an error at its last line in `file`, or else at its last line outside Ravine."""
    places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or file, error.lineno))
    problem = first_line(error)
    if isinstance(error, NameError) and error.name == "np":
        problem, name = tr("add `import numpy as np` at the top of the file"), ""
    outside = [
        p for p in places if not p[0].startswith((OUR_CODE, "<")) and "contextlib" not in p[0]
    ]
    path, line = ([place for place in places if place[0] == file] or outside or [(file, 0)])[-1]
    where = place_in(path, line) if line else Path(path).name
    message = f"{where}: {problem}" if where else problem
    found = Fault(tr("{message} (in {name})", message=message, name=name) if name else message)
    found.without_name = message
    return found


@contextmanager
def guarded(optimizer: Any, repeat: Callable[[], object] | None = None) -> Iterator[None]:
    """Let numerical failures through as results, and turn any other exception into a Fault.

    `repeat` does the work of the block again. It is called only to examine a ValueError.
    """
    try:
        yield
    except (ArithmeticError, BadInput, Halt):
        raise
    except Exception as error:
        linalg = sys.modules.get("torch.linalg", np.linalg)
        if isinstance(error, np.linalg.LinAlgError | linalg.LinAlgError):
            raise Halt(translatable("singular matrix")) from error
        if type(error) is ValueError and repeat and _fails_in_math(repeat):
            raise FloatingPointError from error
        raise fault(error, optimizer.file, optimizer.name) from error


def guarded_call(optimizer: Any, call: Callable[[], object]) -> None:
    with guarded(optimizer, call):
        call()


def guarded_steps(optimizer: Any, steps: Callable[[], Iterator[Step]]) -> Iterator[Step]:
    with guarded(optimizer, lambda: deque(steps(), maxlen=0)):
        yield from steps()


def _fails_in_math(work: Callable[[], object]) -> bool:
    """Whether the work's ValueError is like that of `math.sqrt(-1)`, where numpy gives NaN.

    A function written in C is not in the traceback, but Python tells a profiler when one raises.
    """
    failed_calls = []

    def profiler(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_exception" and getattr(math, function.__name__, None) is function:
            failed_calls.append((frame, frame.f_lineno))

    previous = sys.getprofile()
    sys.setprofile(profiler)
    try:
        work()
    except Exception as error:
        *_, last_place = traceback.walk_tb(error.__traceback__)
        return type(error) is ValueError and last_place in failed_calls
    finally:
        sys.setprofile(previous if callable(previous) else None)
    return False
