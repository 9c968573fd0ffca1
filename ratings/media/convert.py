"""A script that prepares one sound, video or document after another, for `Converter`.

It reads pickled jobs. For each it writes shares done, and then a `Prepared` or an `InvalidInput`.
"""

import os
import pickle
import sys
import time
from contextlib import suppress
from pathlib import Path

from ratings.errors import InvalidInput
from ratings.media.prepared import Prepared, Tell

_TELL_SECONDS = 0.3


def prepare(kind: str, path: Path, folder: Path, tell: Tell) -> Prepared:
    # Each library takes a while to load, and most imports need only one.
    if kind != "recording":
        from ratings.media import pages

        return (pages.prepare_pdf if kind == "pdf" else pages.prepare_tiff)(path, folder, tell)

    from av import FFmpegError

    from ratings.media import sounds, streams, videos

    # Odd timestamps may spoil a copy, but not a conversion.
    for may_copy in (True, False):
        with suppress(FFmpegError):
            with streams.read(path) as source:
                module = videos if streams.video_of(source) else sounds
            prepared: Prepared = module.prepare(path, folder, tell, may_copy=may_copy)
            return prepared
    raise InvalidInput(streams.DAMAGED)


def main() -> None:
    # What a library prints must not end up among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    told_at = 0.0

    def answer(value: object) -> None:
        pickle.dump(value, answers)
        answers.flush()

    def tell(share: float) -> None:
        nonlocal told_at
        if time.monotonic() > told_at + _TELL_SECONDS:
            told_at = time.monotonic()
            answer(float(share))

    with suppress(EOFError):
        while True:
            kind, path, folder = pickle.load(sys.stdin.buffer)
            try:
                answer(prepare(kind, path, folder, tell))
            except InvalidInput as error:
                answer(error)


if __name__ == "__main__":
    main()
