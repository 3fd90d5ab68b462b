"""Splitting an expression into numbers, names and signs."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from ravine.core.base.errors import BadInput, nearest
from ravine.core.base.language import tr
from ravine.core.symbolic.spelling import APPLIED_TO, Span, Text, Unclear, mistake_at
from ravine.core.symbolic.vocabulary import CONSTANTS, FUNCTIONS, GREEK, NAMES, REFUSED

Kind = Literal["number", "function", "method", "constant", "variable", "sign"]
Style = Literal["", "digits", "subscript", "[]", "()"]

LETTERS = r"(?:Δ?[^\W\d_Α-ω]+|[Α-ω])"  # Greek letters side by side are a product
WORD = re.compile(LETTERS)
IDENTIFIER = re.compile(r"[^\W\d]\w*")
SNAKE_CASE = re.compile(r"[^\W\d_]+\d*_[^\W\d_]{2}\w*")
NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
SIGN = re.compile(r"\.?(\*\*|[*/^])|\S")
METHOD = re.compile(r"\.([a-z]\w*)(?=\()")
SUBSCRIPT = re.compile(r"\s*_\s*(?:\{\s*(\w+)\s*\}|([0-9]+|[^\W_]))|([0-9]+)(?!\.[0-9])")
# x[0], x[:, 0], x[..., 0], x(1), x(:, 1)
INDEX = re.compile(
    r"\s*(?:\[\s*(?:(?::|\.\.\.)\s*,\s*)?(-?[0-9][0-9,]*)\s*\]|\(\s*(?::\s*,\s*)?([0-9])\s*\))"
)
FUNCTION_WITH_DIGITS = re.compile(r"(?i)(log1p|expm1)|(log|a(?:rc)?tan)(?:_\{(2|10)\}|(2|10))")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str
    span: Span  # in the text as it was typed
    typed: str = ""
    # A variable such as x1, x_1, x[1] or x(1) has the text "x", the index "1", and a style.
    index: str = ""
    style: Style = ""

    @property
    def key(self) -> str:
        """The same for every spelling of one variable."""
        return f"{self.text}_{self.index}" if self.index else self.text

    @property
    def label(self) -> str:
        """A variable as it was typed, but with LaTeX shown as it is printed."""
        letters = re.sub("[₀-₉]", "", self.typed)
        if unicodedata.is_normalized("NFKC", letters) and not re.search(r"[\\{^]", letters):
            return "".join(self.typed.split())
        return self.text + self.index.translate(SUBSCRIPTS) if self.index.isdigit() else self.key

    def touches(self, following: "Token") -> bool:
        return following.span[0] <= self.span[1]

    def mistake(self, problem: str) -> BadInput:
        return mistake_at(self.span, problem)

    def doubt(self, problem: str) -> BadInput:
        return mistake_at(self.span, problem, Unclear)


def tokens(text: Text, parameters: Collection[Token], assigned: Collection[Token]) -> list[Token]:
    """The tokens of an expression, and then an empty one."""
    found = list(_Scanner(text, parameters, assigned).scan())
    return [*found, Token("sign", "", text.span(len(text.plain) - 1))]


def name_token(text: Text) -> Token:
    """The variable that a heading or an assignment names."""
    scanner = _Scanner(text)
    word = SNAKE_CASE.match(text.plain) or WORD.match(text.plain)
    token = scanner.variable(word[0]) if word else None
    if token and scanner.position == len(text.plain):
        return token
    if not IDENTIFIER.fullmatch(text.plain):
        raise mistake_at(text.span(), tr("expected the name of a variable here"))
    return _Scanner(text).take("variable", text.plain, len(text.plain))


class _Scanner:
    def __init__(
        self, text: Text, parameters: Collection[Token] = (), assigned: Collection[Token] = ()
    ) -> None:
        self.text = text
        self.position = 0
        self.parameters = {token.text for token in parameters}
        self.declared = self.parameters | {token.text for token in assigned}
        words = WORD.findall(text.plain)
        # Letters that stand alone somewhere are variables, so "ab" beside a and b is a product.
        alone = {word for word in words if len(word) == 1 or word in GREEK}
        self.parts = sorted({*NAMES, "frac", *alone, *self.declared}, key=len, reverse=True)

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text.plain, self.position)

    def take(self, kind: Kind, text: str, length: int) -> Token:
        span = self.text.span(self.position, self.position + length)
        self.position += length
        return Token(kind, text, span, self.text.typed[slice(*span)])

    def scan(self) -> Iterator[Token]:
        while self.position < len(self.text.plain):
            character = self.text.plain[self.position]
            if character.isspace() or character == APPLIED_TO:
                self.position += 1
            elif found := self.match(NUMBER):
                yield self.number(found[0])
            elif found := self.match(METHOD):
                token = self.take("method", found[1], len(found[0]))
                if token.text not in FUNCTIONS:
                    raise _unknown_function(token)
                yield token
            elif found := self.match(SNAKE_CASE) or self.match(WORD):
                yield from self.word(found[0])
            elif found := self.match(SIGN):
                token = self.take("sign", (found[1] or found[0]).replace("**", "^"), len(found[0]))
                if token.text in REFUSED:
                    raise token.mistake(tr(REFUSED[token.text], name=token.text))
                if token.text == "_" and token.typed != "_" and not self.follows_log():
                    raise token.doubt(tr("only a variable or log can have a subscript"))
                yield token

    def follows_log(self) -> bool:
        return self.text.plain[: self.position - 1].rstrip().lower().endswith("log")

    def number(self, digits: str) -> Token:
        token = self.take("number", digits, len(digits))
        if self.text.plain[self.position :].lstrip().startswith(APPLIED_TO):
            raise token.doubt(
                tr(
                    "this {digits} has lost its place as a power or a base; retype it",
                    digits=digits,
                )
            )
        return token

    def word(self, word: str) -> Iterator[Token]:
        whole = self.match(IDENTIFIER)
        if whole and whole[0] in self.declared:
            word = whole[0]
        for part in self.split(word):
            name = part.lower()
            digits = self.match(FUNCTION_WITH_DIGITS)
            if digits and (spelled := re.sub("[_{}]", "", digits[0]).lower()) in FUNCTIONS:
                yield self.take("function", spelled, len(digits[0]))
                return
            typed = self.text.typed[slice(*self.text.span(self.position, self.position + 1))]
            if part in self.declared and "." not in typed:  # np.e is never a variable e
                yield self.variable(part)
            elif name in FUNCTIONS or name == "frac":
                yield self.take("function", name, len(part))
            elif name in CONSTANTS and not self.after(part).lstrip().startswith("_"):
                yield self.take("constant", name, len(part))
            elif name in ("x", "y"):  # in either case, unless both cases are declared
                yield self.variable(name.upper() if name.upper() in self.parameters else name)
            else:
                yield self.variable(part)

    def after(self, word: str) -> str:
        return self.text.plain[self.position + len(word) :]

    def split(self, word: str) -> list[str]:
        """The names in a run of letters: "xsiny" has three, and "bias" has one."""
        if word in self.declared or word.lower() in GREEK or word == "expm" or "_" in word:
            return [word]
        if set(word.lower()) <= set("xy") and INDEX.match(self.after(word)):
            return [word]
        parts = re.findall("|".join([*map(re.escape, self.parts), "."]), word, re.IGNORECASE)
        unknown = [part for part in parts if part not in self.parts and part.lower() not in NAMES]
        if not unknown:
            return parts
        token = Token("variable", word, self.text.span(self.position, self.position + len(word)))
        if not INDEX.match(self.after(word)):
            if self.after(word).startswith("(") or word in REFUSED:
                raise _unknown_function(token)
            if len(unknown) == 1:
                raise token.mistake(
                    tr(
                        "'{word}' could be one name or several; put * or brackets between them, or "
                        "name the variables first, as in f(a, b) =",
                        word=word[:30],
                    )
                )
        return [word]

    def variable(self, name: str) -> Token:
        start, index = self.position, ""
        style: Style = ""
        self.position += len(name)
        if found := self.match(SUBSCRIPT):
            index, style = found[found.lastindex or 0], "digits" if found[3] else "subscript"
        elif found := self.match(INDEX):
            index, style = found[1] or found[2], "[]" if found[1] else "()"
        self.position = found.end() if found else self.position
        span = self.text.span(start, self.position)
        return Token("variable", name, span, self.text.typed[slice(*span)], index, style)


def _unknown_function(token: Token) -> BadInput:
    if token.text in REFUSED:
        return token.mistake(tr(REFUSED[token.text], name=token.text))
    name = token.text[:30]
    if guess := nearest(token.text, FUNCTIONS):
        return token.mistake(
            tr("unknown function '{name}'; did you mean {guess}?", name=name, guess=guess)
        )
    return token.mistake(
        tr("unknown function '{name}'; for a product, put * before the bracket", name=name)
    )
