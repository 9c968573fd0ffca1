"""Adds files to a contest, one item each: each whole or not at all, and none twice."""

import hashlib
import os
import queue
import shutil
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from ratings.editing import grouping, items
from ratings.editing.grouping import Spellings
from ratings.errors import InvalidInput, all_quoted
from ratings.formats import scratch
from ratings.formats.folders import Place, place_of, read_text
from ratings.formats.item_lists import Row
from ratings.formats.reading import Choices, Reading
from ratings.formats.sources import Problem, Source
from ratings.formats.text import digest_of_file, extension_of, title_from
from ratings.imports.item_matching import answer_title, digest_of, nearest_folders, replaces_answers
from ratings.imports.matching import KnownItem
from ratings.imports.outcomes import ItemImport
from ratings.jobs.progress import Activity, Progress
from ratings.media import pictures, texts
from ratings.media.converter import Converter
from ratings.media.prepared import Prepared
from ratings.models import Contest, File, Item, Status
from ratings.models.database import batches, locked
from ratings.storage import files
from ratings.wording import counted, listed

_PATIENCE_SECONDS = 1


def store_picture(file: File, picture: pictures.Picture, path: str) -> File:
    """Store a picture as a reserved file, whose fields this fills in. Safe in threads."""
    file.extension, file.width, file.height = picture.extension, picture.width, picture.height
    file.path = nearest_folders(path)
    files.store_picture(file, picture.renditions)
    return file


@dataclass
class _Job:
    source: Source
    place: Place
    digest: str
    file: File | None = None
    """Reserved for it, or the one whose bytes are missing."""
    is_repair: bool = False
    kind: str = ""
    share_done: float = 0.0
    leftovers: ExitStack = field(default_factory=ExitStack)


def add_files(
    contest: Contest,
    sources: list[Source],
    choices: Choices,
    outcome: ItemImport,
    progress: Progress,
) -> None:
    """Threads prepare the files. Only this one uses the database."""
    if not sources:
        return
    if meaning := choices.answers.get("folders", ""):
        grouping.check_allowed(contest, with_systems=meaning == "system")
    cores = os.cpu_count() or 1
    only_pictures = all(source.kind == "picture" for source in sources)
    activity = Activity.ADDING_PICTURES if only_pictures else Activity.ADDING_FILES
    under_way: deque[tuple[_Job, Future[Prepared | str]]] = deque()

    def tidy_up() -> None:
        for job, _ in under_way:
            job.leftovers.close()

    with ExitStack() as stack:
        # The pool ends first, so that no thread stores a picture after the unused ones are erased.
        reserve = stack.enter_context(files.reserving(contest))
        stack.callback(tidy_up)
        converters = [stack.enter_context(closing(Converter())) for _ in range(cores)]
        pool = stack.enter_context(ThreadPoolExecutor(cores))
        for converter in converters:
            stack.callback(converter.abandon)
        work = _Work(contest, choices, outcome, reserve, converters)

        def finish_oldest() -> None:
            job, preparing = under_way[0]
            while not wait([preparing], _PATIENCE_SECONDS).done:
                progress(Activity.CONVERTING, int(100 * job.share_done), 100)
            with job.leftovers, outcome.reporting(job.source.name):
                work.finish(job, preparing.result())
            under_way.popleft()

        for started, source in enumerate(sources):
            progress(activity, started - len(under_way), len(sources))
            with outcome.reporting(source.name):
                if job := work.start(source, meaning):
                    under_way.append((job, pool.submit(work.prepare, job)))
            if len(under_way) > 2 * cores:
                finish_oldest()
        while under_way:
            finish_oldest()
        work.conclude()
    progress(activity, len(sources), len(sources))


class _Work:
    def __init__(
        self,
        contest: Contest,
        choices: Choices,
        outcome: ItemImport,
        reserve: Callable[[], File],
        converters: list[Converter],
    ) -> None:
        self._contest, self._choices, self._outcome = contest, choices, outcome
        self._reserve = reserve
        self._idle = queue.LifoQueue[Converter]()
        for converter in converters:
            self._idle.put(converter)
        is_placed = "folders" in choices.answers
        self._groups = Spellings.of_groups(contest) if is_placed else Spellings(())
        self._systems = Spellings.of_systems(contest) if is_placed else Spellings(())
        self._kinds, self._also_elsewhere = Counter[str](), set[str]()
        self._last_before = contest.counters.last_item
        self._dry_items: dict[str, tuple[Item, Place]] = {}

    def start(self, source: Source, meaning: str) -> _Job | None:
        """None if there is nothing to prepare."""
        group, system, is_prompt = place_of(source, meaning)
        place = Place(self._groups.learn(group), self._systems.learn(system), is_prompt)
        with source.streaming() as file:
            job = _Job(source, place, digest_of_file(file))
        # A text is known by its words, as one from a list is.
        twin = None if is_prompt or source.kind == "text" else self._twin(job)
        if twin and twin.file and not files.is_stored(twin.file):
            job.file, job.is_repair = twin.file, True
        elif twin:
            self._meet_twin(job, twin)
            return None
        elif source.kind == "picture" and not self._outcome.dry_run:
            job.file = self._reserve()
        return job

    def prepare(self, job: _Job) -> Prepared | str:
        """In a thread."""
        source, kind = job.source, job.source.kind
        if kind == "text":
            return read_text(source, self._choices.answers.get("encoding"))
        if kind == "picture":
            try:
                picture = pictures.prepare(source.open().read())
            except pictures.HasPages:
                kind = "tiff"
            else:
                if job.file and not self._outcome.dry_run:
                    store_picture(job.file, picture, source.name)
                return Prepared("picture", picture)
        folder = job.leftovers.enter_context(scratch.folder())
        given = folder / f"given.{extension_of(source.name)}"
        converter = self._idle.get()
        try:
            with source.streaming() as file, given.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            return converter.prepare(kind, given, folder, lambda s: setattr(job, "share_done", s))
        finally:
            self._idle.put(converter)
            given.unlink(missing_ok=True)

    def finish(self, job: _Job, made: Prepared | str) -> None:
        (group, system, is_prompt), name = job.place, job.source.name
        job.kind = "text" if isinstance(made, str) else made.kind.replace("pages", "document")
        item = Item(title=answer_title(system, group) if system else title_from(name))
        if isinstance(made, str):
            if not (made or system):
                raise InvalidInput("The file is empty.")
            # Models write Markdown, whatever their files are called.
            is_markdown = system or is_prompt or extension_of(name) in ("md", "markdown")
            item.text, item.html = made, (texts.as_html if is_markdown else texts.as_typed)(made)
            job.digest = digest_of(
                Row(item.title, text=made, system=system, group=group if system else "")
            )
        elif not self._outcome.dry_run:
            item.file = self._stored(job, made)
        if job.is_repair:
            self._outcome.repaired += 1
            if item.file and not item.file.items.filter(contest__deleted=False).exists():
                # It was deleted meanwhile.
                files.erase_stored(item.file)
        elif is_prompt:
            self._set_prompt(group, item)
        else:
            self._add(job, item)

    def conclude(self) -> None:
        """Say what the owner may not have meant."""
        reading, added = Reading("", self._choices), self._outcome.added
        if len(self._kinds) > 1:
            kinds = listed([counted(count, kind) for kind, count in self._kinds.most_common()])
            reading.notes.append(f"The files are of several kinds: {kinds}.")
        if twice := sorted(self._also_elsewhere & {item.path for item in added}):
            reading.notes.append(
                f"Also in another group, and so in the contest twice: {all_quoted(twice)}."
            )
        # An answer's title names its system and prompt.
        titles = [item.title for item in added if item.system or item.path is None]
        earlier = self._contest.items.filter(number__lte=self._last_before, status=Status.ACTIVE)
        numbers = [
            number
            for batch in batches(titles, 500)
            for number in earlier.filter(title__in=batch).values_list("number", flat=True)
        ]
        if numbers and not added[0].system:
            reading.notes.append(
                f"{counted(len(numbers), 'earlier text')} of the same name stayed in the contest."
            )
        elif numbers and replaces_answers(len(numbers), reading) and not self._outcome.dry_run:
            with locked(self._contest) as counters:
                items.retire(counters, numbers)
        self._outcome.readings += [reading] if reading.notes or reading.questions else []

    def _stored(self, job: _Job, made: Prepared) -> File:
        # A conversion may take longer than a reservation lasts.
        file = job.file or self._reserve()
        if made.parts:
            file.kind, file.seconds = made.kind, made.seconds
            if made.kind == File.Kind.PAGES:
                file.pages = len(made.parts)
            else:
                file.container = made.parts[0].suffix[1:]
            files.store_parts(file, made.parts)
            store_picture(file, made.picture, job.source.name)
        return file

    def _set_prompt(self, group: str, content: Item) -> None:
        self._outcome.prompts.append(group)
        if self._outcome.dry_run:
            return
        with locked(self._contest) as counters:
            number = grouping.group_numbers(counters, [group])[group]
            if content.file:
                grouping.set_prompt_file(counters, number, content.file)
            else:
                grouping.set_prompt_texts(
                    counters, [(number, content.text or "", content.html or "")]
                )

    def _add(self, job: _Job, item: Item) -> None:
        group, system, _ = job.place
        # The same file may have been added since this one was started.
        while not (twin := self._twin(job)):
            item.digest = job.digest
            if self._outcome.dry_run:
                self._dry_items[job.digest] = item, job.place
            if self._outcome.dry_run or items.add(self._contest, item, group, system):
                known = KnownItem(title=item.title, digest=job.digest, group=group, system=system)
                known.path = None if item.text is not None else job.source.name
                self._outcome.added.append(known)
                self._kinds[job.kind] += 1
                return
        self._meet_twin(job, twin)

    def _twin(self, job: _Job) -> Item | None:
        """The same content in another group or system is another item, with a digest of its own."""
        twin, place = self._dry_items.get(job.digest) or self._with_digest(job.digest)
        if twin is None or place == job.place or Place() in (place, job.place):
            return twin
        if not (place.system and job.place.system):
            self._also_elsewhere.add(job.source.name)
        own = "\0".join([job.digest, job.place.group, job.place.system])
        job.digest = hashlib.sha256(own.encode()).hexdigest()
        return self._twin(job)

    def _with_digest(self, digest: str) -> tuple[Item | None, Place]:
        item = self._contest.items.filter(digest=digest).defer("text", "html").first()
        if item is None or "folders" not in self._choices.answers:
            return item, Place()
        group = self._contest.groups.filter(number=item.group or 0).first()
        system = self._contest.systems.filter(number=item.competitor).first()
        return item, Place(group.title if group else "", system.title if system else "")

    def _meet_twin(self, job: _Job, twin: Item) -> None:
        if job.place.group and twin.pk and not twin.group:
            if not self._outcome.dry_run:
                items.move(twin, job.place.group, job.place.system)
            self._outcome.updated += 1
            return
        what = "picture" if job.source.kind == "picture" else "file"
        state = "" if twin.status == Status.ACTIVE else f" ({twin.get_status_display().lower()})"
        self._outcome.duplicates.append(
            Problem(job.source.name, f"The same {what} as “{twin}”{state}.")
        )
