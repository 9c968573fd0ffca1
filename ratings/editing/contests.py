"""Making, changing and erasing contests."""

import re
import secrets
from collections.abc import Iterable
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from ratings import jobs
from ratings.files import shelf
from ratings.models import Access, Contest, History, Ledger, Rating, State
from ratings.models.database import locked
from ratings.voting.claims import claimed

_SECRET_ENDING = re.compile(r"-[0-9a-f]{24}$")


def free_slug(title: str) -> str:
    base = slugify(title)[:60].strip("-_") or "contest"
    taken = set(Contest.with_deleted.filter(slug__startswith=base).values_list("slug", flat=True))
    candidates = (base if n == 1 else f"{base}-{n}" for n in range(1, len(taken) + 2))
    return next(slug for slug in candidates if slug not in taken)


def create(contest: Contest) -> Contest:
    with transaction.atomic():
        contest.slug = contest.slug or free_slug(contest.title)
        _hide_address(contest, newly=True)
        contest.save()
        contest.ledger = Ledger.objects.create(contest=contest)
    return contest


def update(contest: Contest, fields: Iterable[str]) -> None:
    """Save some fields. It takes the contest's lock, so no vote slips past a closing."""
    fields = set(fields)
    if _hide_address(contest, newly="access" in fields):
        fields.add("slug")
    with locked(contest):
        contest.save(update_fields=fields)


def _hide_address(contest: Contest, *, newly: bool) -> bool:
    """Give an unlisted contest an address that cannot be guessed, and that was never listed."""
    if contest.access != Access.UNLISTED or (_SECRET_ENDING.search(contest.slug) and not newly):
        return False
    contest.slug = f"{_SECRET_ENDING.sub('', contest.slug)[:70]}-{secrets.token_hex(12)}"
    vars(contest).pop("url", None)
    return True


def set_state(contest: Contest, state: State) -> None:
    contest.state = state
    # A closing time that has passed would close it again at once.
    if state == State.OPEN and contest.closes_at and contest.closes_at <= timezone.now():
        contest.closes_at = None
    update(contest, ["state", "closes_at"])


def delete(contest: Contest) -> None:
    """Hide the contest and free its address now. A job erases it."""
    with locked(contest):
        contest.deleted, contest.slug = True, f"deleted-{secrets.token_hex(12)}"
        contest.save(update_fields=["deleted", "slug"])
        jobs.request(contest, "erase")


def erase(contest: Contest) -> None:
    """In short steps, since a million votes at once would stop voting on the whole site."""
    for name in shelf.files_of(contest):
        with suppress(FileNotFoundError):
            default_storage.delete(name)
    with claimed(contest) as claim:
        for rows in (contest.votes, contest.voters, contest.items):
            claim.delete(rows.all())
        for model in (Rating, History):
            claim.delete(model.objects.filter(contest=contest), key="number")
    contest.jobs.exclude(task="erase").delete()
    contest.delete()
