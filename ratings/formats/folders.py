"""What a file's folders say about it, and which text files are each one item."""

import re
from dataclasses import replace
from typing import NamedTuple

from ratings import limits
from ratings.errors import InvalidInput, check_bytes
from ratings.formats.reading import Reading
from ratings.formats.sources import TEXT_EXTENSIONS, Source
from ratings.formats.text import (
    decoded,
    extension_of,
    group_title,
    last_part,
    likely_encoding,
    long_text,
    size_of,
)
from ratings.wording import counted

_PROMPTS = ("prompt", "prompts")
_PROSE_LINE = 100
_SENTENCE_END = re.compile(rb"[.?!:`|\"]\s*\Z")
_SAMPLED_FILES, _SAMPLED_BYTES = 20, 20_000


class Place(NamedTuple):
    group: str = ""
    system: str = ""
    is_prompt: bool = False


def place_of(source: Source, meaning: str) -> Place:
    """`meaning` is that of the first-level folders: "group", "system", or "" for none."""
    if not meaning:
        return Place()
    if not source.folders:
        raise InvalidInput(f"It lies in no folder, so it has no {meaning}.")
    (first, *deeper), stem = source.folders, last_part(source.name).rpartition(".")[0]
    if meaning == "group":
        return Place(group_title(first), is_prompt=stem.lower() in _PROMPTS)
    prompt = group_title("/".join([*deeper, stem]))
    return Place(prompt, is_prompt=True) if first.lower() in _PROMPTS else Place(prompt, first)


def with_texts_settled(sources: list[Source], reading: Reading, *, has_texts: bool) -> list[Source]:
    """Each .txt or .md file is a list, unless it is a prompt or they are all long texts.

    `has_texts` is whether the contest holds some already.
    """
    answers = reading.choices.answers
    meaning = answers.get("folders", "")

    def is_placed(source: Source) -> bool:
        return bool(source.folders or not meaning)

    candidates = [s for s in sources if extension_of(s.name) in TEXT_EXTENSIONS and is_placed(s)]
    texts = {id(source) for source in candidates if place_of(source, meaning).is_prompt}
    if meaning:
        # One folder may hold only texts, and the next only pictures.
        with_files = {source.folders[:1] for source in sources if source.kind != "list"}
        own = [source for source in candidates if source.folders[:1] not in with_files]
    else:
        own = [source for source in candidates if not source.found_among_pictures]
    if answers.get("read-as") == "text":
        texts |= set(map(id, candidates))
    elif own and meaning:
        texts |= set(map(id, own))
    elif own and "read-as" not in answers and (has_texts or (len(own) > 1 and _are_prose(own))):
        files = counted(len(own), "text file")
        reading.notes.append(f"Took {files} as one item each. For lists, add --read-as lines.")
        texts |= set(map(id, own))
    return [
        replace(source, kind="text")
        if id(source) in texts
        else replace(source, found_among_pictures=source.found_among_pictures or bool(meaning))
        for source in sources
    ]


def _are_prose(sources: list[Source]) -> bool:
    """Whether most have paragraphs of sentences, or lines too long for titles."""

    def is_prose(source: Source) -> bool:
        try:
            with source.streaming() as file:
                start = file.read(_SAMPLED_BYTES).replace(b"\0", b"").replace(b"\r", b"").strip()
        except InvalidInput:
            return False
        lines, paragraphs = start.splitlines(), re.split(rb"\n\s*\n", start)
        ended = sum(bool(_SENTENCE_END.search(paragraph)) for paragraph in paragraphs)
        is_list = len(paragraphs) == 1 and len(lines) > 1
        return len(start) > _PROSE_LINE * len(lines) or (
            2 * ended >= len(paragraphs) and not is_list
        )

    sample = sources[:_SAMPLED_FILES]
    return 2 * sum(map(is_prose, sample)) > len(sample)


def read_text(source: Source, encoding: str | None) -> str:
    file = source.open()
    if not (size := size_of(file)):
        return ""
    check_bytes(size, limits.TEXT_BYTES)
    with decoded(file, encoding or likely_encoding(file)) as text:
        return long_text(text.read(), "text")
