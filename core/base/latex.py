"""A results table as LaTeX, which needs only the booktabs package."""

import re
import unicodedata

from ravine.core.base.language import tr
from ravine.core.base.summary import Summary


def _greek_command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return "\\" + (name.title() if letter.isupper() else name)


_MATH = {
    "±": r"\pm",
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "∞": r"\infty",
    "→": r"\to",
    "≤": r"\leq",
    "≥": r"\geq",
    "≈": r"\approx",
    "√": r"\surd",
    "∇": r"\nabla",
    "∂": r"\partial",
    "<": "<",
    ">": ">",
    "|": "|",
    "*": "*",
    "µ": r"\mu",
    "ϵ": r"\epsilon",
    "ϕ": r"\phi",
    **{letter: f"{{}}^{digit}" for digit, letter in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{letter: f"{{}}_{digit}" for digit, letter in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{letter: _greek_command(letter) for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"},
}
_ESCAPES = str.maketrans(
    {character: f"${command}$" for character, command in _MATH.items()}
    | {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"`": r"\textasciigrave{}", "–": r"\textendash{}", "…": r"\dots{}"}
    | {"[": "{[}"}  # the \\ that ends a row would read [ as the start of its option
)


def escape(text: str) -> str:
    """Text that LaTeX prints as it is. Letters of other scripts stay, for XeLaTeX or LuaLaTeX."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return re.sub(r"-(?=-)", "-{}", " ".join(printable.split()).translate(_ESCAPES))


def latex_table(summary: Summary, title: str = "") -> str:
    indices = [index for index in range(len(summary.columns)) if not summary.is_usual(index)]
    columns = [summary.columns[index] for index in indices]
    cells = [[row[index] for index in indices] for row in summary.cells]
    best = [summary.best_rows(index) for index in indices]
    is_text = map(summary.is_text, indices)
    body = [
        [
            escape(cell) if isinstance(cell, str) else _number(column.text(cell), number in rows)
            for cell, column, rows in zip(row, columns, best, strict=True)
        ]
        for number, row in enumerate(cells)
    ]
    sentences = (
        title if title.endswith((".", "?", "!", "。")) or not title else f"{title}.",
        summary.caption,
        tr("Bold marks the best value of a column.") if any(best) else "",
    )
    lines = [
        r"% This table needs \usepackage{booktabs}.",  # not translated
        r"\begin{table}[htbp]",
        r"  \centering",
        rf"  \caption{{{escape(' '.join(sentences))}}}",
        r"  \medskip\small\setlength{\tabcolsep}{4pt}",
        rf"  \begin{{tabular}}{{{''.join('l' if text else 'r' for text in is_text)}}}",
        r"    \toprule",
        _row([escape(column.heading) for column in columns]),
        r"    \midrule",
        *map(_row, body),
        r"    \bottomrule",
        r"  \end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: list[str]) -> str:
    return rf"    {' & '.join(cells)} \\"


def _number(text: str, bold: bool) -> str:
    if not re.search(r"[\d∞]", text):
        return escape(text)
    text = text.translate(str.maketrans({**_MATH, ",": "{,}", "%": r"\%"}))
    text = re.sub(r"e(-?\d+)", r" \\times 10^{\1}", text)
    return rf"{{\boldmath${text}$}}" if bold else f"${text}$"
