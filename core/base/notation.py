"""Numbers as text. Fields, formulas, sweeps and table cells all read numbers with this module."""

import math
import re
import unicodedata

from ravine.core.base.errors import BadInput, quoted
from ravine.core.base.language import tr

# For each decimal mark: the digits, in groups of three or not, then a fraction and an exponent.
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{separators}]\d{{3}})+)"
        rf"([{mark}]\d*)?(e[-+]?\d+)?"
    )
    for mark, separators in ((".", ", '’"), (",", ". '’"))
}


def normalize(text: str) -> str:
    """The text in lower case, with ASCII in place of full-width digits and the minus sign."""
    return unicodedata.normalize("NFKC", text).lower().replace("−", "-").strip()


def readings(text: str) -> dict[str, float]:
    """The value of a normalized text for each decimal mark with which it is a number.

    `0,5` gives {",": 0.5}, and `1,500` gives {".": 1500.0, ",": 1.5}.
    """
    return {
        mark: float(re.sub(rf"[^-+e\d{mark}]", "", text).replace(",", "."))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }


def is_ambiguous(text: str) -> bool:
    """Whether a comma in a normalized text could be a decimal mark or separate thousands."""
    return "," in text and len(readings(text)) == 2


def parse_number(text: str, *, whole: bool = False) -> float:
    """Read `0.95`, `3e-4` or `0,5`. `1,000` is a thousand only where a count is expected."""
    plain = re.sub(r"(?<=\d)_(?=\d)", "", normalize(text))  # 10_000, as in Python
    values = list(readings(plain).values())
    if not values:
        raise BadInput(tr("{text} is not a number; type one like 0.5 or 3e-4", text=quoted(text)))
    if whole and "e" not in plain:
        return max(values, key=abs)
    if is_ambiguous(plain):
        joined, pointed = plain.replace(",", ""), plain.replace(",", ".")
        raise BadInput(
            tr(
                "{text} could be {one} or {other}; type one of those",
                text=plain,
                one=joined,
                other=pointed,
            )
        )
    return values[0]


def format_number(value: float, digits: int = 4, *, zeros: bool = False) -> str:
    """The short way to write a value: 0.001, 3e-4, 12500, −7. `zeros` keeps those of 0.500."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "∞" if value > 0 else "−∞"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    value = round_to_digits(value, digits) + 0.0  # adding zero drops the sign of −0
    if value == 0 or 1e-3 <= abs(value) < 1e6:
        layout = f".{max(digits - 1 - int(exponent), 0)}f" if zeros and value else ".15g"
        return f"{value:{layout}}".replace("-", "−")
    mantissa = mantissa if zeros else f"{float(mantissa):.15g}"
    return f"{mantissa}e{int(exponent)}".replace("-", "−")


def round_to_digits(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def percent(fraction: float) -> str:
    """Neither 0% nor 100% unless it is exactly so."""
    if 0 < fraction < 0.01:
        return "<1%"
    return ">99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"
