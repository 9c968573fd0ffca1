"""Making, changing and erasing contests."""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.text import slugify

from ratings.editing.items import admin_history
from ratings.jobs import queue
from ratings.models import Access, Aim, Contest, ContestCounters, Job, Order, State
from ratings.models.database import locked
from ratings.storage import files
from ratings.voting.staging import staged_change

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
        _fit_order_to_aim(contest, is_chosen=contest.order != Order.ELO)
        contest.save()
        contest.counters = ContestCounters.objects.create(contest=contest)
    return contest


def update(contest: Contest, changes: Mapping[str, Any]) -> None:
    """Change some settings, and no others, however old this copy of the contest is.

    It takes the contest's lock, so no vote slips past a closing.
    """
    with locked(contest) as counters:
        contest.refresh_from_db()
        vars(contest).pop("url", None)
        old_aim = contest.aim
        was_unlisted = contest.access == Access.UNLISTED
        # A contest that the clock has closed stays closed, whatever becomes of its closing time.
        contest.state = contest.current_state
        for name, value in changes.items():
            setattr(contest, name, value)
        # A closing time that has passed would close it again at once.
        if changes.get("state") == State.OPEN and contest.is_closed:
            contest.closes_at = None
        _hide_address(contest, newly=not was_unlisted)
        _fit_order_to_aim(contest, is_chosen="order" in changes or contest.aim == old_aim)
        contest.save()
        # Results that were worked out for another aim lack this one's.
        counters.version += contest.aim != old_aim


def _fit_order_to_aim(contest: Contest, *, is_chosen: bool) -> None:
    """A new aim brings its own official order, unless the owner has chosen one with it."""
    if contest.is_sorted:
        contest.order = Order.PLACE
    elif contest.aim == Aim.ORDER and not is_chosen:
        contest.order = Order.BRADLEY_TERRY
    elif contest.order == Order.PLACE:
        contest.order = Order.ELO


def _hide_address(contest: Contest, *, newly: bool) -> None:
    """Give an unlisted contest an address that cannot be guessed, and that was never listed."""
    if contest.access == Access.UNLISTED and (newly or not _SECRET_ENDING.search(contest.slug)):
        contest.slug = f"{_SECRET_ENDING.sub('', contest.slug)[:70]}-{secrets.token_hex(12)}"


def set_state(contest: Contest, state: State) -> None:
    update(contest, {"state": state})


def delete(contest: Contest) -> None:
    """Hide the contest and free its address now. A job erases it."""
    with locked(contest):
        contest.deleted, contest.slug = True, f"deleted-{secrets.token_hex(12)}"
        contest.save(update_fields=["deleted", "slug"])
        queue.request(contest, Job.Kind.ERASE)


def erase(contest: Contest) -> None:
    """In short steps, since a million votes at once would stop voting on the whole site."""
    for name in files.files_of(contest):
        with suppress(FileNotFoundError):
            default_storage.delete(name)
    with staged_change(contest) as change:
        with change.step():
            admin_history(contest.items.all()).delete()
        change.discard_votes()
        # A file that is only reserved may yet be stored, so its row stays until it expires.
        for rows in (contest.items, contest.groups, contest.files.filter(unused_since=None)):
            change.delete(rows.all())
    with transaction.atomic():
        admin_history(Contest.with_deleted.filter(pk=contest.pk)).delete()
        contest.jobs.exclude(kind=Job.Kind.ERASE).delete()
        contest.delete()
