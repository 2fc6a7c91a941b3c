"""Plain text, written so that each kind of markup shows it as it is."""

import html
import re
import unicodedata

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATHS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True))
_MATHS |= {"±": "pm", "µ": "mu", "×": "times", "→": "to", "←": "gets", "≥": "geq", "≤": "leq"}
_MATHS |= {"≈": "approx", "≠": "neq", "∞": "infty", "¬": "neg", "·": "cdot"}
_LATEX = {
    **{character: f"\\{character}" for character in "#%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},
    **{character: f"$\\{name}$" for character, name in _MATHS.items()},
    "$": r"{\char36}",
    '"': r"\texttt{\char34}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "†": r"$\dagger$",
    "°": r"$^\circ$",
}
_LATEX_KNOWS = "ßæÆœŒøØłŁ–—‘’“”…¡¿"  # noqa: RUF001
_LATEX_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def one_line(text: str) -> str:
    """Text without line ends or outer spaces, and with its control characters spelled out."""
    return _printable(text.replace("\n", " ").strip(" "))


def html_text(text: str) -> str:
    """Text for an element or an attribute."""
    return html.escape(_printable(text))


def markdown_text(text: str) -> str:
    """Text for a paragraph or a table's cell."""
    escaped = re.sub(r"([\\`*_\[\]|#~$])", r"\\\1", html.escape(one_line(text), quote=False))
    return re.sub(r"^(\d*)([-+.)])(?=$|[ -])", r"\1\\\2", escaped)


def latex_text(text: str) -> str:
    """Text that plain LaTeX sets without any package. What its fonts lack becomes ``[U+4E2D]``."""
    escaped = "".join(map(_latex_character, unicodedata.normalize("NFC", one_line(text))))
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped)


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if character.isascii() or character in _LATEX_KNOWS:
        return character
    letter, mark = (parts := unicodedata.normalize("NFD", character))[0], parts[1:]
    if letter.isascii() and letter.isalpha() and mark in _LATEX_ACCENTS:
        return f"\\{_LATEX_ACCENTS[mark]}{{{letter}}}"
    return " " if character.isspace() else f"{{[}}U+{ord(character):04X}{{]}}"


def _printable(text: str) -> str:
    from causaltourney.reports.terminal import printable

    return printable(text).encode(errors="backslashreplace").decode()
