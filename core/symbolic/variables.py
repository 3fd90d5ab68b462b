"""Finding a formula's two variables, and which axis each one gets."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ravine.core.base.language import listed, tr
from ravine.core.symbolic.statements import Definition
from ravine.core.symbolic.tokens import SUBSCRIPTS, Token
from ravine.core.symbolic.vocabulary import GREEK, REFUSED


@dataclass(frozen=True)
class Variable:
    key: str  # of its tokens; empty for an axis that the formula does not use
    label: str


UNUSED_X, UNUSED_Y = Variable("", "x"), Variable("", "y")


def find_variables(definition: Definition) -> tuple[Variable, Variable]:
    """The variables of the horizontal axis and of the vertical one."""
    free, aliases = _free_variables(definition)
    parameters = definition.parameters
    declared = {parameter.key for parameter in parameters}
    if len(parameters) > 2:
        raise parameters[2].mistake(
            tr(
                "a surface has two variables; give {label} a value, as in {label}=1",
                label=parameters[2].label,
            )
        )
    if len(declared) < len(parameters):
        raise parameters[1].mistake(tr("the two variables need different names"))
    undeclared = [token for token in free if token.key not in declared]
    _check_indices(undeclared, free)
    if parameters:
        _check_declared(undeclared, parameters)
    else:
        _check_guessed(definition, free)
    if len(free) > 2:
        extra = next(token for token in reversed(free) if token.key not in ("x", "y"))
        names = ", ".join(token.label[:20] for token in free[:6])
        raise extra.mistake(
            tr(
                "a surface has two variables, but this formula has {count} ({names}); replace "
                "the others with numbers",
                count=len(free),
                names=names,
            )
        )
    used = parameters if len(parameters) == 2 else free or parameters
    found = [Variable(token.key, aliases.get(token.key, token.label)) for token in used]
    if len(used) < 2:
        return _with_second_axis(used[0], found[0]) if used else (UNUSED_X, UNUSED_Y)
    swap = len(parameters) < 2 and _comes_first(used[1], used[0])
    return found[swap], found[not swap]


def _free_variables(definition: Definition) -> tuple[list[Token], dict[str, str]]:
    """The first use of each name that has no value, and the names that `x = p[0]` gives them."""
    free, aliases, assigned = dict[str, Token](), dict[str, str](), set[str]()
    lines = [(line.name, line.value) for line in definition.assignments]
    for name, value in [*lines, (None, definition.result)]:
        for token in value:
            if token.kind == "variable" and token.key not in assigned:
                if token.text in assigned:
                    raise token.mistake(
                        tr("{text} is one number here, so it has no index", text=token.text)
                    )
                free.setdefault(token.key, token)
                if name and len(value) == 2 and token.index:
                    aliases[token.key] = name.label
        assigned |= {name.key} if name else set()
    return list(free.values()), aliases


def _check_indices(undeclared: list[Token], free: list[Token]) -> None:
    for token in undeclared:
        name, index = token.text, token.index
        indices = {other.index for other in free if other.text == name}
        if token.style == "digits" and index not in ("0", "1") and indices != {"1", "2"}:
            raise token.mistake(
                tr(
                    "{label} may be a power that lost its superscript when it was copied; put ^ "
                    "between {name} and {index} for a power, or write {name}_{index} for "
                    "a variable",
                    label=token.label,
                    name=name,
                    index=index,
                )
            )
        if token.style not in ("[]", "()"):
            continue
        could_multiply = token.style == "()" or set(name) <= set("xy")
        is_mixed = any(other.text != name for other in free)
        is_stray = len(free) == 1 and (len(name) > 1 or (index, token.style) == ("2", "()"))
        if "" in indices or (could_multiply and (is_mixed or is_stray)):
            raise token.doubt(
                tr(
                    "{label} could be an element of a vector or a product; write {name}*{index} "
                    "for a product, or use indices for both variables",
                    label=token.label,
                    name=name,
                    index=index,
                )
            )
        if not (indices <= {"0", "1"} or indices <= {"1", "2"}):
            last = max((other for other in free if other.text == name), key=lambda t: t.index)
            raise last.doubt(
                tr("a surface has two variables, with the indices 0 and 1, or 1 and 2")
            )


def _check_declared(undeclared: list[Token], parameters: list[Token]) -> None:
    only = parameters[0].key if len(parameters) == 1 else ""
    for token in undeclared:
        is_element = token.text == only and token.index.isdigit()
        if not is_element and (only.lower(), token.key) != ("x", "y"):
            names = listed((parameter.label for parameter in parameters), with_and=True)
            raise token.doubt(
                tr(
                    "unknown name '{label}': this is a function of {names}, so replace "
                    "it with a number",
                    label=token.label[:30],
                    names=names,
                )
            )


def _check_guessed(definition: Definition, free: list[Token]) -> None:
    """Without a heading, refuse names that are likely to be something other than variables."""
    lines = [*(line.value for line in definition.assignments), definition.result]
    every = [token for line in lines for token in line]
    for variable in (token for token in free if token.key not in ("x", "y") and not token.index):
        name = variable.text
        places = [at for at, token in enumerate(every) if token.key == name]
        before, after = ([every[at + step] for at in places] for step in (-1, 1))
        is_word = len(name) > 1 and name.lower() not in GREEK
        shown = f"'{name[:30]}'"
        if name in REFUSED:
            raise variable.mistake(tr(REFUSED[name], name=name))
        if all(token.text in ("(", "[") for token in after):
            raise variable.mistake(
                tr(
                    "{shown} is not a known function; for a product, put * before the bracket",
                    shown=shown,
                )
            )
        if name == "T" and all(token.text in ("^", "{") for token in before):
            raise variable.mistake(
                tr("'T' could be a transpose; write out each term, as in x[0]^2 + x[1]^2")
            )
        if is_word and any(token.kind in ("variable", "constant") for token in before + after):
            raise variable.mistake(
                tr(
                    "{shown} is an unknown word; put * beside a variable, or name the variables "
                    "first, as in f(a, b) =",
                    shown=shown,
                )
            )
        if is_word and len(name) == 2 and len(free) == 1:
            raise variable.mistake(
                tr(
                    "{shown} could be one name or two; write {first}*{second}, or name the "
                    "variables first, as in f(a, b) =",
                    shown=shown,
                    first=name[0],
                    second=name[1],
                )
            )
    if len(free) == 1 and free[0].text not in ("x", "y") and not free[0].index:
        _check_constants(every, free[0].label)


def _check_constants(tokens: list[Token], variable: str) -> None:
    """In d² + e², the e is probably the second variable. The same holds for tau."""
    for at, (token, following) in enumerate(pairwise(tokens)):
        is_exponential = following.text == "^" and tokens[at + 2].kind != "number"
        is_certain = token.text == "pi" or is_exponential or "." in token.typed  # as in np.e
        if token.kind == "constant" and not is_certain:
            raise token.mistake(
                tr(
                    "{text} could be a constant or a variable; name the variables first, as in "
                    "f({variable}) = or f({variable}, {text}) =",
                    text=token.text,
                    variable=variable,
                )
            )


def _comes_first(later: Token, earlier: Token) -> bool:
    """Whether a usual order, such as x, y or u, v or w, b, overrides the order in the formula."""
    if later.text == earlier.text:
        return (len(later.index), later.index) < (len(earlier.index), earlier.index)
    first, second = (GREEK.get(token.text, token.text.lower()) for token in (later, earlier))
    if "x" in (first, second) or "y" in (first, second):
        return first == "x" or second == "y"
    if len(first) == len(second) == 1 and abs(ord(first) - ord(second)) == 1:
        return first < second
    return second in ("b", "bias")


def _with_second_axis(token: Token, only: Variable) -> tuple[Variable, Variable]:
    """The axes of a formula that has one variable."""
    if token.index not in ("0", "1", "2") or only.label != token.label:
        return (UNUSED_X, only) if only.label.lower() == "y" else (only, UNUSED_Y)
    first = "0" if token.index == "0" or (token.index, token.style) == ("1", "[]") else "1"
    other = str(int(first) + 1) if token.index == first else first
    digit = other if token.index in only.label else other.translate(SUBSCRIPTS)
    unused = Variable("", re.sub(r"[0-2₀-₂](?=\W*$)", digit, only.label))
    return (only, unused) if token.index == first else (unused, only)
