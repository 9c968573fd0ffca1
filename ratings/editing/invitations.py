"""Personal links. An invitation is a named voter whose key is in the link."""

from django.db.models import QuerySet

from ratings.models import Contest, Voter
from ratings.models.database import locked
from ratings.models.items import folded


def current(contest: Contest) -> QuerySet[Voter]:
    return contest.voters.filter(invited=True, key__isnull=False).order_by("name")


def authors_among(contest: Contest, names: list[str]) -> set[str]:
    """Shown to the owner, so that a misspelt name is noticed before it judges its own item."""
    items = contest.items.filter(author_key__in=[folded(name) for name in names])
    keys = set(items.values_list("author_key", flat=True))
    return {name for name in names if folded(name) in keys}


def invite(contest: Contest, names: list[str]) -> list[str]:
    """Invite each name once. Returns the names that were invited already."""
    with locked(contest) as ledger:
        known = {folded(name) for name in current(contest).values_list("name", flat=True)}
        new, repeated = [], []
        for name in names:
            if folded(name) in known:
                repeated.append(name)
            else:
                known.add(folded(name))
                new.append(Voter(contest=contest, name=name, key=Voter.new_key(), invited=True))
        Voter.objects.bulk_create(new)
        ledger.version += 1
    return repeated


def revoke(voter: Voter) -> None:
    """The link stops working. Votes already cast still count."""
    _change(voter, revoked=True)


def renew(voter: Voter) -> None:
    """A new link for the same person. The old one stays dead."""
    _change(voter, revoked=False, key=Voter.new_key())


def _change(voter: Voter, **fields: object) -> None:
    with locked(voter.contest) as ledger:
        current(voter.contest).filter(pk=voter.pk).update(**fields)
        ledger.version += 1
