"""Loading the optimizers and models of a Python file. Only the user can ask for this."""

import hashlib
import itertools
import logging
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from ravine.core.activations.user_models import MODELS, UserModel
from ravine.core.base.errors import BadInput, not_a_file
from ravine.core.base.files import expand_home, real
from ravine.core.base.language import tr, translatable
from ravine.core.base.progress import Report, silent
from ravine.core.optimizers import OPTIMIZERS
from ravine.core.plugins.adapter import PluginOptimizer, trial_error
from ravine.core.plugins.faults import Fault, fault
from ravine.core.plugins.kinds import how_to_write, is_optimizer, kind_of, own_name
from ravine.core.plugins.model_process import ModelApart, ModelProcess
from ravine.core.settings.parameters import fold

MAX_BYTES = 5_000_000
MODELS_ADVICE = translatable(
    '{file}: write MODELS = {{"name": function}}, where the function returns (module, inputs)'
)

_loaded: dict[Path, list[str]] = {}
_models: dict[Path, dict[str, UserModel]] = {}
_processes: dict[Path, ModelProcess] = {}
_listings: dict[Path, tuple[bytes, tuple[bool, dict[str, UserModel]]]] = {}  # of the last version
_cannot_run: set[str] = set()  # loaded optimizers that raise their error when they are used


@dataclass(frozen=True)
class Plugin:
    """One version of a file."""

    path: Path
    kinds: list[type[PluginOptimizer]]
    problems: dict[str, BadInput]  # of the optimizers that cannot run, by name
    models: dict[str, UserModel]

    def complaints(self) -> list[str]:
        return [
            tr(
                "{name} cannot run. {problem}",
                name=name,
                problem=problem.without_name if isinstance(problem, Fault) else problem,
            )
            for name, problem in self.problems.items()
        ]


def load_plugin(path: Path | str, *, apart: bool = False) -> list[str]:
    """Run a Python file, add its optimizers and MODELS to the menus, and return their names.

    Loading it again replaces them. After an error the last good version stays. An optimizer that
    cannot run is logged as a warning, and the others still load. With `apart`, the models run in a
    worker process, as they do for the window.
    """
    plugin = prepare(real(expand_home(path)), apart=apart)
    for complaint in plugin.complaints():
        logging.getLogger("ravine").warning(complaint)
    return install(plugin)


def prepare(path: Path, report: Report = silent, *, apart: bool = False) -> Plugin:
    """Run the file and try its optimizers. This changes no catalog, so any thread may do it."""
    source = _read_source(path)
    if apart and b"MODELS" in source:  # no other file should wait for a process to start
        has_optimizers, models = _offered_apart(path, source, report)
        originals = _originals(path, source) if has_optimizers else {}
    else:
        originals, models = _originals(path, source), _models_of(path, source)
    if not originals and not models:
        advice = how_to_write(is_optax=b"optax" in source)
        raise BadInput(tr("{name} has no optimizer. {advice}", name=path.name, advice=advice))
    parents = {base for found in originals.values() for base in getattr(found, "__mro__", ())[1:]}
    taken = {fold(name) for name in OPTIMIZERS.names if name not in _loaded.get(path, ())}
    kinds, problems = [], {}
    for variable, original in originals.items():
        own = own_name(original, variable)
        numbered = (f"{path.stem}{number}.{own}" for number in itertools.count(2))
        names = itertools.chain([own, f"{path.stem}.{own}"], numbered)
        name = next(name for name in names if fold(name) not in taken)
        taken.add(fold(name))
        try:
            kind = _kind(path, source, variable, name)
        except BadInput as error:
            problems[name] = error
            continue
        if problem := trial_error(kind):
            if original in parents:  # a base class need not run by itself
                continue
            problems[name] = problem
        kinds.append(kind)
    if not models and all(kind.name in problems for kind in kinds):
        raise next(iter(problems.values()))
    return Plugin(path, kinds, problems, models)


def install(plugin: Plugin) -> list[str]:
    """Put the optimizers in the catalog. One that cannot run keeps its last good version."""
    old = set(_loaded.get(plugin.path, ()))
    kept = (old - _cannot_run) & plugin.problems.keys()
    names = list(dict.fromkeys([*(kind.name for kind in plugin.kinds), *sorted(kept)]))
    for name in old - kept:
        if name not in names:
            OPTIMIZERS.remove(name)
        _cannot_run.discard(name)
    for kind in plugin.kinds:
        if kind.name not in kept:
            OPTIMIZERS.add(kind)
    _cannot_run.update(plugin.problems.keys() - kept)
    _loaded[plugin.path] = names
    _models[plugin.path], gone = plugin.models, _models.get(plugin.path, {})
    _withdraw(gone)
    for models in (*_models.values(), plugin.models):  # of two with one name, the newer one wins
        MODELS.update(models)
    return [*names, *plugin.models]


def loaded_files() -> list[Path]:
    """The paths of the loaded plug-in files, with links resolved."""
    return list(_loaded)


def unload_plugins() -> None:
    """Leave only the built-in optimizers."""
    _cannot_run.clear()
    _processes.clear()
    _listings.clear()
    while _loaded:
        for name in _loaded.popitem()[1]:
            OPTIMIZERS.remove(name)
    while _models:
        _withdraw(_models.popitem()[1])


def _withdraw(models: dict[str, UserModel]) -> None:
    for name in models:
        MODELS.pop(name, None)


def _read_source(path: Path) -> bytes:
    if problem := not_a_file(path):
        raise BadInput(problem)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(
                tr(
                    "{name}: a plug-in can have at most {most} MB",
                    name=path.name,
                    most=MAX_BYTES // 10**6,
                )
            )
        return path.read_bytes()
    except OSError as error:
        raise BadInput(
            tr("cannot read {path}: {reason}", path=path, reason=error.strerror)
        ) from None


@cache
def _variables(path: Path, source: bytes) -> dict[str, Any]:
    """Run this version of the file, and return its global variables."""
    # Each version is a module of its own, so that a broken one cannot disturb the last good one.
    name = f"ravine_plugin_{hashlib.sha256(bytes(path) + source).hexdigest()}"
    spec = ModuleSpec(name, SourceFileLoader(name, str(path)), origin=str(path))
    module = module_from_spec(spec)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that files beside it hide no package
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise fault(error, str(path)) from error
    return vars(module)


def _models_of(path: Path, source: bytes) -> dict[str, UserModel]:
    """The file's MODELS. Each function is called when its model is first shown."""
    offered = _variables(path, source).get("MODELS")
    if not offered:
        return {}
    if not isinstance(offered, Mapping) or not all(_is_model(*x) for x in offered.items()):
        if _originals(path, source):  # a file of optimizers may use this name for something else
            return {}
        raise BadInput(tr(MODELS_ADVICE, file=path.name))
    if not find_spec("torch"):
        raise BadInput(
            tr("{name} has MODELS, which need torch. Install it: pip install torch", name=path.name)
        )
    from ravine.core.plugins.torch_model.probing import Prober

    return {name: Prober(name, function) for name, function in offered.items()}


def _offered_apart(path: Path, source: bytes, report: Report) -> tuple[bool, dict[str, UserModel]]:
    """Run the file in a worker process. Return whether it has optimizers, and its models."""
    if path in _listings and _listings[path][0] == source:
        return _listings[path][1]
    if path not in _processes or _processes[path].is_busy:  # the older version may never finish
        _processes[path] = ModelProcess()
    process = _processes[path]
    has_optimizers, names = process.call(source, partial(_listing, path, source), report)
    models: dict[str, UserModel] = {
        name: ModelApart(name, process, partial(_model, path, source, name)) for name in names
    }
    _listings[path] = source, (has_optimizers, models)
    return has_optimizers, models


def _listing(path: Path, source: bytes, report: Report) -> tuple[bool, list[str]]:
    return bool(_originals(path, source)), list(_models_of(path, source))


@lru_cache(maxsize=2)  # a model may take much memory
def _model(path: Path, source: bytes, name: str) -> UserModel:
    return _models_of(path, source)[name]


def _is_model(name: object, function: object) -> bool:
    is_module = hasattr(function, "named_modules") and not isinstance(function, type)
    return bool(name) and isinstance(name, str) and callable(function) and not is_module


def _originals(path: Path, source: bytes) -> dict[str, Any]:
    """The file's optimizers, by variable name."""
    variables: dict[Any, str] = {}
    for variable, value in _variables(path, source).items():
        if not variable.startswith("_") and is_optimizer(value):
            variables.setdefault(value, variable)
    return {variable: kind for kind, variable in variables.items()}


@cache
def _kind(path: Path, source: bytes, variable: str, name: str) -> Any:
    """Make the adapter class. A worker process calls this to get the same version."""
    kind = kind_of(_originals(path, source)[variable], name, str(path))
    kind.recipe = _kind, (path, source, variable, name)
    return kind
