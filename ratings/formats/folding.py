"""Text as it is compared and searched."""

import unicodedata

from anyascii import anyascii


def unaccented(text: str) -> str:
    """Text without letter case, accents or odd spacing."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in decomposed if not "\u0300" <= letter <= "\u036f")
    return " ".join(text.casefold().split())


def folded(text: str) -> str:
    """Names and titles as they are compared: also as any keyboard would type them."""
    text = unaccented(text.replace("´", "'").replace("`", "'"))
    return text if text.isascii() else " ".join(text.translate(_PLAIN_FORMS).casefold().split())


class _PlainForms(dict[int, str]):
    """For `str.translate`: ø is o and ’ is '. Other scripts stay, or their names would merge."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, name = unicodedata.category(character), unicodedata.name(character, "")
        if category == "Cf":
            character = ""
        elif category.startswith("P") or name.startswith(("LATIN", "MODIFIER LETTER")):
            character = anyascii(character)
        self[code] = character
        return character


_PLAIN_FORMS = _PlainForms()


def plain(text: str) -> str:
    """Without letter case or odd spacing. Accents stay: they can tell two titles apart."""
    return " ".join(text.casefold().split())
