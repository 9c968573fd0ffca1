"""Exports, as a browser downloads them."""

from collections.abc import Iterator

from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

WAIT_SECONDS = 5
"""For the worker to bring a large contest's figures up to date."""

_TYPES = {"csv": "text/csv; charset=utf-8", "json": "application/json"}


def attachment(
    request: HttpRequest, pieces: Iterator[str], name: str, file_format: str
) -> StreamingHttpResponse:
    def marked() -> Iterator[str]:
        # Excel needs the byte-order mark to read accents. Scripts are better off without.
        if file_format == "csv" and "excel" in request.GET:
            yield "\ufeff"
        yield from pieces

    headers = {
        "Content-Disposition": str(content_disposition_header(True, f"{name}.{file_format}")),
        "Cache-Control": "private, no-cache",
    }
    return StreamingHttpResponse(marked(), content_type=_TYPES[file_format], headers=headers)
