"""The escape that keeps a spreadsheet from running a CSV cell as a formula."""

import re

# Leading apostrophes belong to the pattern so that text which looks escaped is escaped again.
# That is what makes the escape reversible while "'Tis the season" stays as it is.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@－＝＋＠])")


def escape(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
