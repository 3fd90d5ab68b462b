"""Plain messages for mistakes in a user's model, at the user's own line."""

import inspect
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.plugins.faults import OUR_CODE, Fault, fault, first_line, place_in

TORCH = str(Path(torch.__file__).parent)
LIBRARIES = OUR_CODE, TORCH, "<frozen", *map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))


@contextmanager
def plain_errors(origin: Any, layer: Callable[[], str] = str) -> Iterator[None]:
    """Turn any error into a Fault. `layer` gives the name of the module that was running."""
    try:
        yield
    except BadInput:
        raise
    except (Exception, SystemExit) as error:
        raise _model_fault(error, layer(), origin) from error


def _model_fault(error: BaseException, layer: str, origin: Any) -> Fault:
    """Describe an error at the last line of the user's own code.

    If only libraries ran, the place is that of `origin`, the function that made the model.
    """
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    if own := [file for file in files if not file.startswith(LIBRARIES)]:
        found = fault(error, own[-1])
    else:
        found = Fault(place_of(origin) + first_line(error))
    if layer:
        found.problem = tr("{problem} (in the layer '{layer}')", problem=found.problem, layer=layer)
    if isinstance(error, MemoryError | torch.OutOfMemoryError):
        found.problem = tr(
            "{problem}. The model does not fit in memory. Try a smaller batch.",
            problem=found.problem,
        )
    return found


def place_of(function: Any) -> str:
    """Such as "net.py, line 7: ", or nothing if the function is not the user's own."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or code.co_filename.startswith(LIBRARIES):
        return ""
    return place_in(code.co_filename, code.co_firstlineno) + ": "
