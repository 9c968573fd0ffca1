"""Each voter's figures as a file."""

import math
from collections.abc import Iterator
from typing import Any

from ratings.formats.writing import text_for, written
from ratings.models import Contest
from ratings.models.database import batches, id_list, rows_of
from ratings.results.audit import Audit
from ratings.voting.vote_log import voter_name

VOTER_COLUMNS = (
    *("voter", "votes", "skips", "seconds_a_vote", "left_share", "agreement", "infit"),
    *("flag", "excluded"),
)
_CHUNK = 2000


def voters_file(contest: Contest, audit: Audit, file_format: str) -> Iterator[str]:
    """Those who have voted, as the Voters page lists them. Cleared voters are left out."""
    text, checks = text_for(file_format), audit.checks

    def rows(indexes: list[int]) -> Iterator[tuple[Any, ...]]:
        ids = audit.voter_ids[indexes].tolist()
        chosen = contest.voters.filter(pk__in=id_list(ids))
        stored = rows_of(chosen.values_list("pk", "name", "imported", "skips", "excluded"))
        by_id = {row[0]: row for row in stored}
        for index, pk in zip(indexes, ids, strict=True):
            if pk in by_id:
                figures = (checks.pace, checks.left_share, checks.agreement, checks.infit)
                reason = checks.reasons.get(index)
                yield (
                    text(voter_name(*by_id[pk][:3])),
                    int(checks.votes[index]),
                    by_id[pk][3],
                    *(float(f[index]) if math.isfinite(f[index]) else None for f in figures),
                    reason.kind.value if reason else None,
                    bool(by_id[pk][4]),
                )

    chunks = (list(rows(indexes)) for indexes in batches(audit.listing.tolist(), _CHUNK))
    return written(VOTER_COLUMNS, chunks, file_format)
