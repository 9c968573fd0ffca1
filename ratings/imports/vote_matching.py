"""Works out what a vote log would do to a contest: which of its items and votes are new."""

from collections import defaultdict, deque
from dataclasses import dataclass, replace

import numpy as np

from ratings.editing.grouping import Spellings
from ratings.errors import InvalidInput, all_quoted, quoted
from ratings.formats.folding import plain
from ratings.formats.reading import Reading
from ratings.formats.sources import PICTURE_EXTENSIONS
from ratings.formats.text import extension_of, title_from
from ratings.formats.vote_logs import VoteLog
from ratings.imports.matching import KnownItem, Matcher, known_competitors, known_items, title_keys
from ratings.imports.repeats import HeldVotes, Repeats
from ratings.jobs.progress import Progress
from ratings.maths.log import Flags, Ints
from ratings.models import Contest, Status
from ratings.models.database import rows_of
from ratings.wording import counted, listed


@dataclass(frozen=True)
class LogPlan:
    numbers: Ints
    """Of the log's items, or 0 for one that the contest lacks."""
    rows: Ints
    """The positions of the votes to add."""
    new_items: list[int]
    """The log's codes of the items to add."""


def with_groups_settled(contest: Contest, log: VoteLog) -> VoteLog:
    """Spelt as the contest's are. A title in several groups gets the id of the item meant."""
    log = replace(log, groups=list(map(Spellings.of_groups(contest).known, log.groups)))
    if not (contest.counters.ranks_by_group and any(log.groups)) or any(log.ids):
        return log
    namesakes: dict[str, dict[str, int]] = defaultdict(dict)
    for item in known_items(contest, whole=True):
        if item.status != Status.DELETED:
            namesakes[plain(item.title)][item.group] = item.number
    is_shared = np.array([len(namesakes[plain(title)]) > 1 for title in log.titles])
    sides, groups = np.append(log.left, log.right).astype(np.int64), len(log.groups) + 1
    # Two spellings of one group must give one key.
    _, first, spelling = np.unique(log.groups, return_index=True, return_inverse=True)
    keys = sides * groups + is_shared[sides] * (np.tile(first[spelling][log.group], 2) + 1)
    keys, codes = np.unique(keys, return_inverse=True)
    titles, ids = [log.titles[code] for code in keys // groups], []
    for title, group in zip(titles, keys % groups, strict=True):
        ids.append(str(namesakes[plain(title)].get(log.groups[group - 1], "")) if group else "")
    left, right = codes.astype(np.int32).reshape(2, -1)
    return replace(log, titles=titles, ids=ids, left=left, right=right)


def plan_log(contest: Contest, log: VoteLog, reading: Reading, progress: Progress) -> LogPlan:
    held = HeldVotes(contest, log, progress)
    # A deleted item stays deleted, or its votes would count for its opponents a second time.
    known = known_competitors(contest)
    known = [item for item in known if item.status != Status.DELETED or item.number in held.items]
    matcher = _match_items(log, known)

    def numbers_of(found: dict[int, KnownItem]) -> Ints:
        numbers = np.zeros(len(log.titles), np.int64)
        numbers[list(found)] = [item.number for item in found.values()]
        return numbers

    renamed, ids_agree = matcher.renamed()
    repeats = held.repeats(numbers_of(matcher.found | renamed))
    if renamed:
        # A vote that is here already proves it, unless that likeness could itself be chance.
        is_proof = repeats.certain & (ids_agree | (_is_named(log) & ~np.isnan(log.time)))
        is_proved = np.isin([log.left[is_proof], log.right[is_proof]], list(renamed)).any()
        default = "yes" if is_proved else "" if ids_agree else "no"
        if not matcher.ask_if_renamed(renamed, reading, default):
            repeats = held.repeats(numbers_of(matcher.found))
    elif lookalikes := matcher.single(held.standing_for(numbers_of(matcher.found))):
        matcher.ask_if_renamed(lookalikes, reading, "")
        repeats = held.repeats(numbers_of(matcher.found))
    numbers, rows = numbers_of(matcher.found), np.flatnonzero(~_skipped(repeats, reading))
    is_voted = np.zeros(len(numbers), bool)
    is_voted[log.left[rows]] = is_voted[log.right[rows]] = True
    _note_items(log, matcher.found, is_voted, reading.notes)
    if contest.counters.ranks_by_group:
        groups = dict(rows_of(contest.items.values_list("number", "group")))
        group = np.array([groups.get(number) or 0 for number in numbers.tolist()])
        if across := int(np.count_nonzero((group[log.left] != group[log.right])[rows])):
            reading.notes.append(f"Items of different groups meet in {counted(across, 'vote')}.")
    return LogPlan(numbers, rows, np.flatnonzero(is_voted & (numbers == 0)).tolist())


def _is_named(log: VoteLog) -> Flags:
    return np.array([bool(name) for name in log.voters])[log.voter]


def _match_items(log: VoteLog, known: list[KnownItem]) -> Matcher:
    def only(code: int, namesakes: deque[KnownItem]) -> KnownItem:
        if len(namesakes) > 1:
            raise InvalidInput(
                f"The contest has {len(namesakes)} items titled {quoted(log.titles[code])}, and "
                "the log does not say which it means. Rename them, or import into a new contest."
            )
        return namesakes[0]

    matcher = Matcher(log.titles, log.ids, known)
    matcher.pair_by_id_and_title()
    matcher.pair(log.titles.__getitem__, lambda item: item.title, only)
    for keys in title_keys(log.titles):
        matcher.pair(*keys, only)
    # A picture's first title is made from its file's name.
    titles = [title_from(t) if extension_of(t) in PICTURE_EXTENSIONS else "" for t in log.titles]
    for keys in title_keys(titles) if any(titles) else ():
        matcher.pair(*keys, only)
    # Gavel's decisions name the ids of its list of items.
    matcher.pair(log.titles.__getitem__, lambda item: item.source_id, only)
    return matcher


def _skipped(repeats: Repeats, reading: Reading) -> Flags:
    certain, doubtful = int(repeats.certain.sum()), int(repeats.doubtful.sum())
    if not (certain or doubtful):
        return repeats.certain
    text = f"The contest has {counted(certain, 'vote')} of this log already."
    answers = {"skip": "Count them once"}
    if doubtful:
        text = (
            f"{counted(doubtful, 'vote')} in this log {'is' if doubtful == 1 else 'are'} like "
            "votes imported before, and no voter or time tells whether they are the same ones."
        )
        answers = {"skip": "They are the same: count them once", "add": "They are new: add them"}
    if certain:
        answers["all"] = "Every row is a new vote: add them all"
    answer = reading.ask("repeats", text, answers, "" if doubtful else "skip")
    return (repeats.certain & (answer != "all")) | (repeats.doubtful & (answer == "skip"))


def _note_items(
    log: VoteLog, found: dict[int, KnownItem], is_voted: Flags, notes: list[str]
) -> None:
    living = {code: item for code, item in found.items() if item.status != Status.DELETED}
    if other_titles := [
        f"{quoted(log.titles[code])} as {quoted(item.title)}"
        for code, item in living.items()
        if item.title != log.titles[code]
    ]:
        notes.append(f"Took {listed(other_titles)}.")
    if gone := [
        log.titles[code]
        for code, item in found.items()
        if is_voted[code] and item.status != Status.ACTIVE
    ]:
        notes.append(
            f"The votes on {all_quoted(gone)}, retired or deleted here, count only for the others."
        )
