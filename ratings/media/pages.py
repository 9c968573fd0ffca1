"""Turns a PDF, or a TIFF of several pages, into a picture of each page."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pypdfium2
from PIL import Image

from ratings import limits
from ratings.errors import InvalidInput
from ratings.media import pictures
from ratings.media.prepared import Prepared, Tell

_SIDE = 2000
"""Pixels. On A4 that is 170 an inch, which shows handwriting well."""


def prepare_pdf(path: Path, folder: Path, tell: Tell) -> Prepared:
    try:
        with pypdfium2.PdfDocument(path) as document:
            # Or what was typed into a form would be missing.
            document.init_forms()
            return _prepared(_rendered(document), len(document), folder, tell)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise InvalidInput("It is protected by a password. Save it without one.") from error
        raise InvalidInput("The PDF is damaged or cut short. Save or copy it again.") from error


def prepare_tiff(path: Path, folder: Path, tell: Tell) -> Prepared:
    with Image.open(path, formats=["TIFF"]) as image:
        numbers = pictures.page_numbers(image)
        return _prepared(pictures.pages(image, numbers, _SIDE), len(numbers), folder, tell)


def _rendered(document: pypdfium2.PdfDocument) -> Iterator[Image.Image]:
    for page in document:
        yield page.render(scale=_SIDE / max(page.get_size())).to_pil()
        page.close()


def _prepared(images: Iterable[Image.Image], count: int, folder: Path, tell: Tell) -> Prepared:
    if count > limits.PAGES:
        raise InvalidInput(f"It has more than {limits.PAGES} pages. Split it up.")
    paths = [folder / f"{number}.jpg" for number in range(count)]
    for done, (image, path) in enumerate(zip(images, paths, strict=True), 1):
        paper = Image.new("RGB", image.size, "white")
        paper.paste(image, mask=image if image.mode == "RGBA" else None)
        paper.save(path, quality=80, optimize=True)
        tell(done / count)
    return Prepared("pages", pictures.prepare(paths[0].read_bytes()), paths)
