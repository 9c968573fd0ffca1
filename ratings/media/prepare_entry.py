"""A script that reads a picture from its input, and writes a pickled `Picture` or `BadFile`."""

import pickle
import sys

from ratings import limits
from ratings.errors import BadFile
from ratings.media import pictures


def prepare(data: bytes) -> pictures.Picture | BadFile:
    try:
        picture = pictures.prepare(data)
    except BadFile as error:
        return error
    # The web worker will hold these, and a small file can make large ones.
    if sum(map(len, set(picture.renditions.values()))) > limits.ENTRY_RENDITION_BYTES:
        return BadFile("The animation is too large for an entry. Shorten or shrink it.")
    return picture


if __name__ == "__main__":
    pickle.dump(prepare(sys.stdin.buffer.read()), sys.stdout.buffer)
