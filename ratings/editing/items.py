"""Adding, editing, retiring and deleting items. No vote is ever touched."""

from collections.abc import Iterable, Sequence

from django.db.models import Max

from ratings.files import limits, shelf
from ratings.files.errors import BadFile
from ratings.models import Complaint, Contest, Item, Ledger, Status
from ratings.models.database import batches, insert_rows, locked
from ratings.models.items import folded
from ratings.voting.claims import Claim

TEXT_FIELDS = ("title", "description", "link", "author")

_STAGE_BATCH = 1000


def _take_numbers(ledger: Ledger, count: int) -> range:
    if ledger.last_number + count > limits.ITEMS:
        raise BadFile(f"A contest holds at most {limits.ITEMS:,} items.")
    ledger.last_number += count
    return range(ledger.last_number - count + 1, ledger.last_number + 1)


def author_key(author: str) -> str | None:
    return folded(author) or None


def add(contest: Contest, item: Item) -> bool:
    """Add one item, unless the contest has one with its digest."""
    with locked(contest) as ledger:
        if item.digest and contest.items.filter(digest=item.digest).exists():
            return False
        item.contest, item.author_key = contest, author_key(item.author)
        (item.number,) = _take_numbers(ledger, 1)
        item.save()
        ledger.note_changed_items(more_active=int(item.status == Status.ACTIVE))
    return True


def edit(item: Item) -> None:
    with locked(item.contest) as ledger:
        save_text(ledger, [item])


def save_text(ledger: Ledger, items: Iterable[Item]) -> None:
    for item in items:
        text = {field: getattr(item, field) for field in TEXT_FIELDS}
        alive = Item.objects.filter(pk=item.pk).exclude(status=Status.DELETED)
        alive.update(author_key=author_key(item.author), **text)
    ledger.note_changed_items()


def set_status(item: Item, status: Status) -> None:
    """Approve, retire, restore or delete. That also settles any reports of the item."""
    if status == Status.DELETED and item.picture:
        # In this order, a failure leaves a retired item to delete again, not a forgotten file.
        set_status(item, Status.RETIRED)
        shelf.erase_picture(item.contest, item.picture)
    with locked(item.contest) as ledger:
        row = Item.objects.filter(pk=item.pk)
        before = row.get().status
        if before == Status.DELETED:
            return
        ledger.note_changed_items((status == Status.ACTIVE) - (before == Status.ACTIVE))
        if status == Status.DELETED:
            # The row stays, because votes name it.
            title = f"Deleted item {item.number}"
            Item(pk=item.pk, contest=item.contest, number=item.number, title=title).save()
        row.update(status=status)
        Complaint.objects.filter(item=item).delete()


def stage(claim: Claim, names: Sequence[str], rows: Sequence[tuple[str | None, ...]]) -> list[int]:
    """Write many items unseen, until `publish_staged`. Returns their numbers."""
    numbers: list[int] = []
    shared = {"contest": claim.contest.pk, "status": Status.STAGED.value}
    for batch in batches(rows, _STAGE_BATCH):
        claim.progress("Adding items", len(numbers), len(rows))
        with claim.step() as ledger:
            taken = _take_numbers(ledger, len(batch))
            numbered = [(number, *row) for number, row in zip(taken, batch, strict=True)]
            insert_rows(Item, ["number", *names], numbered, shared)
        numbers += taken
    return numbers


def publish_staged(ledger: Ledger) -> None:
    staged = Item.objects.filter(contest=ledger.pk, status=Status.STAGED)
    ledger.note_changed_items(more_active=staged.update(status=Status.ACTIVE))


def discard_staged(claim: Claim) -> None:
    """Remove what an import that failed or was killed has left behind."""
    contest = claim.contest
    voters = contest.voters.filter(staged=True)
    if voters.exists():
        claim.delete(contest.votes.filter(voter__staged=True))
        claim.delete(voters)
    items = contest.items.filter(status=Status.STAGED)
    if items.exists():
        claim.delete(items, key="number")
        with claim.step() as ledger:
            ledger.last_number = contest.items.aggregate(last=Max("number"))["last"] or 0
