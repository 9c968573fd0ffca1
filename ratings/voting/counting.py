"""Which votes count: those that are valid, unless their voter's votes are void."""

from django.db.models import Case, Q, Value, When

from ratings.models import Choice

# Of votes.
VALID = Q(undone=False, choice__lt=Choice.SKIP)

# Of voters.
EXCLUDED = Q(excluded=True)
CLEARED = Q(clearing__isnull=False)
STAGED = Q(staged=True)
NOBODY = Q(pk__in=[])
HAS_ANSWERED = Q(answered_at__gt=0)
"""On the site, if only with a skip or a vote since undone."""


def void_voters(*, excluded: Q = EXCLUDED, cleared: Q = CLEARED, staged: Q = STAGED) -> Q:
    """Those whose votes are void now, or will be once a change has replaced one of the three."""
    return excluded | cleared | staged


VOID_REASON = Case(
    When(STAGED, then=Value("staged")),
    When(EXCLUDED, then=Value("excluded")),
    When(CLEARED, then=Value("cleared")),
    default=Value(""),
)
"""Of a voter, or "" if their votes count."""


def will_count(choice: int, *, excluded: bool) -> bool:
    """Of a vote that is being cast. Nobody casts one as a cleared or staged voter."""
    return choice != Choice.SKIP and not excluded
