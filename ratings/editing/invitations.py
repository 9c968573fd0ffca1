"""Personal links. An invitation is a named voter whose key is in the link."""

from django.db.models import QuerySet

from ratings.formats.folding import folded
from ratings.models import Contest, Voter
from ratings.models.database import locked


def current(contest: Contest) -> QuerySet[Voter]:
    return contest.voters.filter(invited=True, clearing=None).order_by("name")


def find(key: str, contest: Contest | None = None) -> Voter | None:
    """The invitee whose link holds this key, in this contest or in any."""
    # Naming the contests lets the search use the index of (contest, key).
    contests = [contest] if contest else Contest.objects.all()
    invitees = Voter.objects.filter(
        contest__in=contests, invited=True, revoked=False, clearing=None
    )
    return invitees.filter(key=key).first() if key else None


def authors_among(contest: Contest, names: list[str]) -> set[str]:
    """Shown to the owner, so that a misspelt name is noticed before it judges its own item."""
    items = contest.items.filter(author_key__in=[folded(name) for name in names])
    keys = set(items.values_list("author_key", flat=True))
    return {name for name in names if folded(name) in keys}


def invite(contest: Contest, names: list[str]) -> list[str]:
    """Invite each name once. Returns the names that were invited already."""
    with locked(contest) as counters:
        known = {folded(name) for name in current(contest).values_list("name", flat=True)}
        new, repeated = [], []
        for name in names:
            if folded(name) in known:
                repeated.append(name)
            else:
                known.add(folded(name))
                new.append(Voter(contest=contest, name=name, key=Voter.new_key(), invited=True))
        Voter.objects.bulk_create(new)
        counters.version += 1
    return repeated


def revoke(voter: Voter) -> None:
    """The link stops working. Votes already cast still count."""
    _change(voter, revoked=True)


def renew(voter: Voter) -> None:
    """A new link for a revoked one, which stays dead. A link that works is left as it is."""
    if voter.revoked:
        _change(voter, revoked=False, key=Voter.new_key())


def _change(voter: Voter, **fields: object) -> None:
    with locked(voter.contest) as counters:
        # Also the person's cleared rows, which may be brought back.
        voter.contest.voters.filter(key=voter.key).update(**fields)
        counters.version += 1
