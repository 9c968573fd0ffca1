"""Contests for tests, made through the product's own functions."""

import io
from collections import Counter

from PIL import Image

from ratings import tasks
from ratings.editing import contests
from ratings.formats.reading import Choices, Reading
from ratings.formats.vote_logs import read_votes
from ratings.imports.item_import import import_items
from ratings.imports.vote_import import import_votes
from ratings.jobs import queue
from ratings.models import Contest, Rating


def make_contest(items=4, *, pictures=0, slug="test", **fields):
    """`items` is a list of titles, or how many to call "Item 1", "Item 2"…"""
    fields = {"title": "A test", "state": "open", **fields}
    contest = contests.create(Contest(slug=slug, **fields))
    titles = [f"Item {n + 1}" for n in range(items)] if isinstance(items, int) else items
    files = [(f"secret_name_{n + 1}.jpg", io.BytesIO(jpeg(n))) for n in range(pictures)]
    if titles:
        files.append(("items.txt", io.BytesIO("\n".join(titles).encode())))
    outcome = import_items(contest, files)
    assert not outcome.problems + outcome.refused
    return reloaded(contest)


def reloaded(contest):
    return Contest.objects.select_related("counters").get(pk=contest.pk)


def picture_name(item):
    return f"{item.file.name}.{item.file.extension}"


def jpeg(shade, size=(64, 48)):
    file = io.BytesIO()
    colour = (37 * shade % 256, 91 * shade % 256, 53 * shade % 251)
    Image.new("RGB", size, colour).save(file, "JPEG", comment=str(shade))
    return file.getvalue()


def add_log(contest, text, fixed_k=None, name="votes.csv"):
    """Every row is a new vote, whatever the contest has."""
    reading = Reading(name, Choices({"repeats": "all"}))
    return import_votes(contest, read_votes(io.BytesIO(text.encode()), reading), reading, fixed_k)


def add_votes(contest, votes, fixed_k=None):
    """`votes` are (left title, right title, "left" | "right" | "tie")."""
    add_log(contest, "left,right,winner\n" + "".join(",".join(v) + "\n" for v in votes), fixed_k)
    return reloaded(contest)


def ratings(contest):
    """Stored Elo ratings by title."""
    contest = reloaded(contest)
    titles = dict(contest.items.values_list("number", "title"))
    assert max(Counter(titles.values()).values(), default=1) == 1
    stored = Rating.objects.filter(contest=contest, generation=contest.counters.generation)
    return {titles[rating.competitor]: rating.elo for rating in stored}


def run_jobs():
    while queue.run_next(queue.due(), tasks.run):
        pass


def write_files(folder, files):
    """`files` are texts or bytes by their paths."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
