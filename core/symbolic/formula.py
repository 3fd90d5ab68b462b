"""Reading a formula as people write it. The text is only ever parsed, never run."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import reduce

from ravine.core.errors import BadInput, nearest
from ravine.core.notation import parse_number
from ravine.core.symbolic.expression import Term
from ravine.core.symbolic.operations import FUNCTIONS as NAMED

LONGEST = 1000
DEEPEST = 60

CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan"}
FUNCTIONS = {
    **{name: name for name in NAMED},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    **RECIPROCALS,
    "ln": "log",
    "sgn": "sign",
}
OF_TWO = ("pow", "atan2", "hypot", "max", "min")
NAMES = sorted([*FUNCTIONS, *CONSTANTS, "x", "y"], key=len, reverse=True)
CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
SPELLINGS = {
    **dict.fromkeys("−–—‐", "-"),
    **dict.fromkeys("×·⋅∙∗・", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("\u200b\u2061\u2062\ufeff", " "),  # invisible, and come along with a paste
    "∣": "|",
    "π": " pi ",
    "τ": " tau ",
    "√": " sqrt ",
    "∛": " cbrt ",
}
HEAD = re.compile(r"\s*[a-z]\w*\s*(\(\s*x\s*([,;]\s*y\s*)?\)\s*)?:?=")
TOKEN = re.compile(
    rf"(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?)|{'|'.join(NAMES)}|\*\*|\S"
)


@dataclass(frozen=True)
class Token:
    text: str
    span: tuple[int, int]  # in the text as it was typed
    is_number: bool = False

    def mistake(self, problem: str) -> BadInput:
        return BadInput(f"{problem} (at character {self.span[0] + 1})", span=self.span)


def parse(text: str, x: Term, y: Term) -> Term:
    if len(text) > LONGEST:
        raise BadInput(f"a formula can have at most {LONGEST:,} characters, not {len(text):,}")
    return _Parser(_tokens(text), x, y).whole()


def _plain(text: str) -> tuple[str, list[int]]:
    """The text in plain lower-case spelling, and where each of its characters came from."""
    pieces = []
    raised = [unicodedata.decomposition(c).startswith("<super>") for c in text] + [False]
    for index, character in enumerate(text):
        normal = unicodedata.normalize("NFKC", character).lower()
        piece = "".join(SPELLINGS.get(c, c) for c in normal)
        if raised[index]:
            piece = ("" if raised[index - 1] else "^(") + piece + ("" if raised[index + 1] else ")")
        elif unicodedata.decomposition(character).startswith("<fraction>"):
            if text[index - 1 : index].isdigit() and not raised[index - 1]:
                raise Token(character, (index, index + 1)).mistake("write this as a decimal")
            piece = f"({piece})"
        pieces.append(piece)
    return "".join(pieces), [index for index, piece in enumerate(pieces) for _ in piece]


def _tokens(text: str) -> list[Token]:
    plain, origin = _plain(text)
    head = HEAD.match(plain)
    tokens = []
    for found in TOKEN.finditer(plain, head.end() if head else 0):
        if found[0].isalpha() and found[0] not in NAMES:
            words = re.finditer(r"[^\W\d_]+", plain)
            word = next(word for word in words if word.end() > found.start())
            guess = nearest(word[0], NAMES)
            hint = f"did you mean {guess}?" if guess else "use x, y, pi, e and functions like sin"
            span = (origin[word.start()], origin[word.end() - 1] + 1)
            raise Token(word[0], span).mistake(f"unknown name '{word[0][:30]}'; {hint}")
        span = (origin[found.start()], origin[found.end() - 1] + 1)
        tokens.append(Token("^" if found[0] == "**" else found[0], span, bool(found["number"])))
    return [*tokens, Token("", (max(len(text) - 1, 0), len(text)))]


class _Parser:
    """Recursive descent. Implied multiplication binds like `*`, so 1/2x is half of x."""

    def __init__(self, tokens: list[Token], x: Term, y: Term) -> None:
        self.tokens = tokens
        self.index = 0
        self.graph = x.graph
        self.values = {"x": x, "y": y} | {k: self.graph.number(v) for k, v in CONSTANTS.items()}
        self.inside = [""]  # the open brackets; "," for a function's list of arguments
        self.depth = 0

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
            raise self.next.mistake(f"unexpected '{self.next.text}'")
        return term

    def sum(self) -> Term:
        term = self.product()
        while operator := self.take("+", "-"):
            term = term.apply(operator, self.product())
        return term

    def product(self) -> Term:
        term = self.signed()
        while (operator := self.take("*", "/")) or self.factor_follows():
            term = term.apply(operator or "*", self.signed())
        return term

    def factor_follows(self) -> bool:
        token, last = self.next, self.tokens[self.index - 1]
        if token.is_number and (last.is_number or last.text in self.values):
            raise token.mistake(f"put *, ^ or another sign between {last.text} and {token.text}")
        if token.text == "|":
            return self.inside[-1] != "|"
        return token.is_number or token.text in NAMES or token.text in CLOSERS

    def signed(self) -> Term:
        self.depth += 1
        if self.depth > DEEPEST:
            raise self.next.mistake(f"a formula can nest at most {DEEPEST} levels deep")
        if sign := self.take("+", "-"):
            term = -self.signed() if sign == "-" else self.signed()
        else:
            term = self.atom()
            if self.take("^"):
                power = self.signed()
                term = power.apply("exp") if term is self.values["e"] else term**power
        self.depth -= 1
        return term

    def atom(self) -> Term:
        token = self.next
        if token.is_number:
            return self.number()
        if self.take(*self.values):
            return self.values[token.text]
        if self.take(*FUNCTIONS):
            return self.call(token)
        if token.text in CLOSERS:
            (term,) = self.bracketed()
            return term.apply("abs") if token.text == "|" else term
        found = f"found '{token.text}'" if token.text else "the formula ends"
        raise token.mistake(f"expected a number, x, y or a function, but {found}")

    def number(self) -> Term:
        token, (comma, fraction) = self.next, (self.tokens[self.index + 1 :] * 2)[:2]
        text = token.text
        self.index += 1
        touching = comma.text == "," and fraction.span[0] == token.span[1] + 1
        if touching and fraction.is_number and self.inside[-1] != ",":
            text += "," + fraction.text
            self.index += 2
        try:
            value = parse_number(text)
        except BadInput as error:
            raise token.mistake(error.problem) from None
        if math.isinf(value):
            raise token.mistake("this number is too large; the largest is about 1.8e308")
        return self.graph.number(value)

    def bracketed(self, *, several: bool = False) -> list[Term]:
        opener = self.next
        self.index += 1
        self.inside.append("," if several else opener.text)
        terms = [self.sum()]
        while several and self.take(",", ";"):
            terms.append(self.sum())
        self.inside.pop()
        if not self.take(CLOSERS[opener.text]):
            if self.next.text:
                raise self.next.mistake(f"expected '{CLOSERS[opener.text]}' here")
            raise opener.mistake(f"this '{opener.text}' is never closed")
        return terms

    def call(self, name: Token) -> Term:
        operation = FUNCTIONS[name.text]
        if operation in OF_TWO:
            terms = self.bracketed(several=True) if self.next.text == "(" else []
            if len(terms) < 2 or (len(terms) > 2 and operation not in ("max", "min")):
                raise name.mistake(f"{name.text} takes two values, as in {name.text}(x, y)")
            return reduce(lambda a, b: a.apply(operation, b), terms)
        power = self.graph.number(1)
        if self.take("^"):  # sin²x
            if not self.next.is_number and self.next.text != "(":
                raise name.mistake(f"put the power after the brackets, as in {name.text}(x)^2")
            power = self.number() if self.next.is_number else self.bracketed()[0]
            if power.number is None or power.number < 0:
                raise name.mistake("this could be an inverse or a power; write asin(x) or 1/sin(x)")
        if name.text in RECIPROCALS:
            power = -power
        if self.next.text in CLOSERS:
            return self.atom().apply(operation) ** power
        if (
            operation.startswith("log")
            and self.next.is_number
            and self.next.span[0] == name.span[1]
        ):
            raise name.mistake("the logarithms are ln, log (also natural), log2 and log10")
        term = self.signed()  # cos 2πx
        while self.next.text in self.values and operation not in ("sqrt", "cbrt"):
            term = term * self.signed()
        return term.apply(operation) ** power
