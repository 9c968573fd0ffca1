"""A script that reads a picture, and writes a pickled `Picture` or `InvalidInput`."""

import pickle
import sys

from ratings import limits
from ratings.errors import N_, InvalidInput
from ratings.media import pictures


def prepare(data: bytes) -> pictures.Picture | InvalidInput:
    try:
        picture = pictures.prepare(data)
    except InvalidInput as error:
        return error
    # The web worker will hold these, and a small file can make large ones.
    if sum(map(len, set(picture.renditions.values()))) > limits.ENTRY_RENDITION_BYTES:
        return InvalidInput(N_("The animation is too large for an entry. Shorten or shrink it."))
    return picture


if __name__ == "__main__":
    pickle.dump(prepare(sys.stdin.buffer.read()), sys.stdout.buffer)
