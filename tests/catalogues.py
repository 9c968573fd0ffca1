"""Keeps the catalogues in step with the source. `make translations ARGS=it` starts a new one."""

import io
import sys
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile

ROOT = Path(__file__).parents[1]
LOCALES = ROOT / "ratings" / "locale"

_KEYWORDS = extract.DEFAULT_KEYWORDS | {"gettext_lazy": None}
_SOURCES = {
    "django": [
        ("python", "facemash/**/*.py"),
        ("python", "ratings/**/*.py"),
        ("jinja2", "templates/**/*.html"),
    ],
    "djangojs": [("javascript", "static/**/*.js")],
}
DOMAINS = list(_SOURCES)
_HEADER = "# Facemash. Machine-translated, unless a translator is named here."


def marked(domain):
    """A catalogue of every text that the source marks."""
    found = Catalog()
    for method, pattern in _SOURCES[domain]:
        for path in sorted(ROOT.glob(pattern)):
            for _, ids, *_ in extract.extract_from_file(
                method, path, _KEYWORDS, options={"silent": "false"}
            ):
                found.add(ids, locations=[(path.relative_to(ROOT).as_posix(), None)])
    return found


def read(path):
    return pofile.read_po(io.BytesIO(path.read_bytes()))


def compiled(catalogue):
    file = io.BytesIO()
    mofile.write_mo(file, catalogue)
    return file.getvalue()


def update(locales):
    for domain in DOMAINS:
        template = marked(domain)
        for locale in locales:
            path = LOCALES / locale / "LC_MESSAGES" / f"{domain}.po"
            path.parent.mkdir(parents=True, exist_ok=True)
            catalogue = (
                read(path)
                if path.exists()
                else Catalog(locale, header_comment=_HEADER, project="Facemash", fuzzy=False)
            )
            catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
            with path.open("wb") as file:
                pofile.write_po(file, catalogue, width=0, ignore_obsolete=True, no_location=True)
            path.with_suffix(".mo").write_bytes(compiled(read(path)))
            if missing := sum(not is_translated(message) for message in catalogue if message.id):
                print(f"{path.relative_to(ROOT)} has {missing} untranslated")


def is_translated(message):
    texts = message.string if message.pluralizable else [message.string]
    return all(texts) and not message.fuzzy


if __name__ == "__main__":
    update({*sys.argv[1:], *(folder.name for folder in LOCALES.glob("*"))})
