"""Building an expression from its tokens."""

import math
import re
from collections.abc import Mapping
from functools import reduce

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.base.notation import parse_number
from ravine.core.symbolic import ambiguity
from ravine.core.symbolic.expression import Graph, Term
from ravine.core.symbolic.tokens import Token
from ravine.core.symbolic.vocabulary import COMPOSED, CONSTANTS, FUNCTIONS, OF_TWO

MAX_DEPTH = 60
CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "⌊": "⌋", "⌈": "⌉"}
BRACKET_FUNCTIONS = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
REDUCTION = re.compile(r"\s*(np|numpy|jnp|jax\.numpy|torch)?\.")  # as in np.max and x.max
ROOTS = ("sqrt", "cbrt")


class Parser:
    """Recursive descent. Implied multiplication binds like `*`, so 1/2x is half of x."""

    def __init__(
        self, tokens: list[Token], graph: Graph, values: Mapping[str, Term], *, is_matlab: bool
    ) -> None:
        self.tokens = tokens
        self.graph = graph
        self.values = values
        self.is_matlab = is_matlab
        self.index = 0
        self.inside = [""]  # the open brackets; "," for a function's list of arguments
        self.depth = 0
        self.exponent_end = 0  # where the latest exponent, base or \frac ended

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    def take(self, *texts: str) -> str:
        text = self.next.text
        if text not in texts:
            return ""
        self.index += 1
        return text

    def whole(self) -> Term:
        term = self.sum()
        if self.next.text:
            raise self.next.mistake(tr("unexpected '{text}'", text=self.next.text))
        return term

    def sum(self) -> Term:
        term = self.product()
        while operator := self.take("+", "-"):
            term = term.apply(operator, self.product())
        return term

    def product(self) -> Term:
        term, slash = self.signed(), None
        while (operator := self.take("*", "/")) or self.factor_follows():
            if not operator:
                self.check_factor()
                if slash:
                    ambiguity.check_after_divisor(self.tokens, slash, self.index)
            slash = self.index - 1 if operator == "/" else None
            term = term.apply(operator or "*", self.signed())
        return term

    def factor_follows(self) -> bool:
        if self.next.text == "|":
            return self.inside[-1] != "|"
        return self.next.kind != "sign" or self.next.text in CLOSERS

    def check_factor(self) -> None:
        after_exponent = self.exponent_end == self.index
        ambiguity.check_factor(self.tokens, self.index, after_exponent=after_exponent)

    def signed(self, *, is_exponent: bool = False) -> Term:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.next.mistake(
                tr("a formula can nest at most {most} levels deep", most=MAX_DEPTH)
            )
        if sign := self.take("+", "-"):
            term = self.signed(is_exponent=is_exponent)
            term = -term if sign == "-" else term
        else:
            term = self.atom()
            while self.next.kind == "method":
                term = self.method(term)
            if is_exponent and self.is_matlab and self.next.text == "^":
                raise self.next.doubt(
                    tr("MATLAB reads a^b^c as (a^b)^c, unlike others; add brackets")
                )
            if self.take("^"):
                ambiguity.check_exponent(self.tokens, self.index)
                power = self.signed(is_exponent=True)
                self.exponent_end = self.index
                term = power.apply("exp") if term.number == math.e else term**power
        self.depth -= 1
        return term

    def atom(self) -> Term:
        token, start = self.next, self.index
        if token.kind == "number":
            return self.number()
        if token.text in CLOSERS:
            (term,) = self.bracketed()
            if token.text == "|":
                ambiguity.check_bars(self.tokens, start, self.index)
            function = BRACKET_FUNCTIONS.get(token.text)
            return term.apply(function) if function else term
        if token.kind in ("sign", "method"):
            if not token.text:
                raise token.mistake(
                    tr("expected a number, a variable or a function, but the formula ends")
                )
            raise token.mistake(
                tr(
                    "expected a number, a variable or a function, but found '{text}'",
                    text=token.text,
                )
            )
        self.index += 1
        if token.kind == "variable":
            return self.values[token.key]
        if token.kind == "constant":
            ambiguity.check_constant(self.tokens, start)
            return self.graph.number(CONSTANTS[token.text])
        return self.fraction() if token.text == "frac" else self.call(token)

    def number(self) -> Term:
        token, text = self.next, self.next.text
        self.index += 1
        if self.next.text == "," and self.inside[-1] != ",":  # perhaps a decimal comma, as in 0,5
            fraction = self.tokens[self.index + 1]
            if fraction.kind == "number" and fraction.span[0] == token.span[1] + 1:
                text += "," + fraction.text
                self.index += 2
        try:
            value = parse_number(text)
        except BadInput as error:
            raise token.mistake(error.problem) from None
        if math.isinf(value):
            raise token.mistake(tr("this number is too large; the largest is about 1.8e308"))
        return self.graph.number(value)

    def bracketed(self, *, several: bool = False) -> list[Term]:
        opener, separators = self.next, set()
        self.index += 1
        self.inside.append("," if several else opener.text)
        terms = [self.sum()]
        while several and (separator := self.take(",", ";")):
            separators.add(separator)
            terms.append(self.sum())
        self.inside.pop()
        if len(separators) > 1:
            raise opener.doubt(tr("between a function's values, write decimals with a point"))
        if not self.take(CLOSERS[opener.text]):
            if self.next.text:
                raise self.next.mistake(
                    tr("expected '{bracket}' here", bracket=CLOSERS[opener.text])
                )
            raise opener.mistake(tr("this '{bracket}' is never closed", bracket=opener.text))
        return terms

    def argument(self) -> Term:
        """What LaTeX takes as an argument: one symbol, or a group in braces."""
        if self.next.text in CLOSERS or self.next.kind in ambiguity.OPERANDS:
            return self.atom()
        raise self.next.mistake(tr("expected a value in braces here"))

    def fraction(self) -> Term:
        term = self.argument() / self.argument()
        self.exponent_end = self.index
        return term

    def method(self, term: Term) -> Term:
        """A call such as x.pow(2) or x.sin()."""
        name = self.next
        self.index += 1
        if self.tokens[self.index + 1].text == ")":
            self.index += 2
            return self.applied(name, [term])
        return self.applied(name, [term, *self.bracketed(several=True)])

    def applied(self, name: Token, terms: list[Term]) -> Term:
        operation = FUNCTIONS[name.text]
        if operation in OF_TWO:
            if len(terms) < 2 or (len(terms) > 2 and operation not in ("max", "min")):
                raise name.mistake(
                    tr("{name} takes two values, as in {name}(x, y)", name=name.text)
                )
            is_reduction = name.text in ("max", "min") and REDUCTION.match(name.typed)
            if is_reduction and terms[1].number in (-1, 0, 1):
                raise name.doubt(
                    tr(
                        "numpy and torch take the second value of {name} for an axis; to "
                        "compare two values, write {name}imum(a, b)",
                        name=name.text,
                    )
                )
            return reduce(lambda a, b: a.apply(operation, b), terms)
        if len(terms) == 2 and name.typed.strip() == "math.log":
            return terms[0].apply("log") / terms[1].apply("log")
        if len(terms) > 1 and operation == "log":
            raise name.doubt(
                tr(
                    "{name} takes one value; for another base write log(x)/log(2), and write "
                    "decimals with a point",
                    name=name.text,
                )
            )
        if len(terms) > 1:
            raise name.doubt(tr("{name} takes one value", name=name.text))
        return COMPOSED[operation](terms[0]) if operation in COMPOSED else terms[0].apply(operation)

    def call(self, name: Token) -> Term:
        operation = FUNCTIONS[name.text]
        if operation in OF_TWO:
            is_listed = self.next.text == "("
            return self.applied(name, self.bracketed(several=True) if is_listed else [])
        if operation == "sqrt" and self.next.text == "[":
            return self.root(name)
        base = self.argument() if name.text == "log" and self.take("_") else None
        power = self.function_power(name)
        term = self.applied(name, self.function_arguments(name))
        return (term if base is None else term / base.apply("log")) ** power

    def root(self, name: Token) -> Term:
        """Square brackets after sqrt hold its argument, or in LaTeX the root's degree."""
        degree = self.atom()
        if not name.typed.startswith("\\") and self.next.text != "{":
            return degree.apply("sqrt")
        term = self.argument()
        if degree.number is not None and degree.number % 2 == 1:  # defined below zero too
            return term.apply("sign") * abs(term) ** (1 / degree)
        return term ** (1 / degree)

    def function_power(self, name: Token) -> float:
        """The 2 of sin²x, or else 1."""
        if not self.take("^"):
            return 1
        if self.next.kind != "number" and self.next.text not in ("(", "{"):
            raise name.mistake(
                tr("put the power after the brackets, as in {name}(x)^2", name=name.text)
            )
        power = self.atom().number
        if power is None or power < 0:
            raise name.mistake(tr("this could be an inverse or a power; write asin(x) or 1/sin(x)"))
        return power

    def function_arguments(self, name: Token) -> list[Term]:
        operation, first, start = FUNCTIONS[name.text], self.next, self.index
        if name.text == "log" and first.text in ("(", "["):
            return self.bracketed(several=True)
        if first.text in CLOSERS:
            term = self.atom()
            is_hidden = first.text == "{" and self.tokens[start + 1].text not in CLOSERS
            if is_hidden and self.next.text == "^" and operation not in ROOTS:
                raise self.next.doubt(
                    tr("this could be a power of the function or of its argument")
                )
            return [term]
        is_log = operation.startswith("log")
        is_joined = (
            first.kind == "number" and self.tokens[start - 1] is name and name.touches(first)
        )
        if is_joined and is_log:
            raise name.mistake(tr("the logarithms are ln, log (also natural), log2 and log10"))
        term = self.signed()  # cos 2πx
        if operation in ROOTS:
            return [term]
        if is_joined and self.next.kind == "variable" and not first.touches(self.next):
            raise first.doubt(
                tr(
                    "this {number} may be a power that lost its superscript when it was copied; "
                    "write ^{number}, or brackets",
                    number=first.text,
                )
            )
        while self.next.kind in ("variable", "constant"):
            self.check_factor()
            term = term * self.signed()
        ambiguity.check_bare_argument(
            self.tokens, start, self.index, is_constant=term.number is not None, is_log=is_log
        )
        return [term]
