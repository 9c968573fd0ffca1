import hashlib
import time
from collections import defaultdict
from itertools import accumulate, compress
from typing import Any

from django.db import migrations, models

from ratings.formats.folding import folded

TEXT_FIELDS = ("title", "description", "link", "author")


def number_imports(apps: Any, editor: Any) -> None:
    """Give each import its voters, which were stored in order.

    An import that continued another did not record how many votes it added. Where the counts do
    not add up for that reason, a contest's imports become one.
    """
    for contest in apps.get_model("ratings", "Contest")._base_manager.all():
        imports = list(contest.imports.order_by("pk"))
        voters = contest.voters.filter(imported=True, staged=False)
        rows = list(voters.order_by("pk").values_list("pk", "votes"))
        ends = dict(zip(accumulate(n for _, n in rows), (pk for pk, _ in rows), strict=True))
        totals = list(accumulate(each.votes for each in imports))
        if imports and not (ends.keys() >= set(totals) and totals[-1] == max(ends)):
            contest.imports.exclude(pk=imports[0].pk).delete()
            imports, totals = imports[:1], [max(ends, default=0)]
            imports[0].votes = totals[0]
        for number, (each, total) in enumerate(zip(imports, totals, strict=True), 1):
            each.number = number
            each.save()
            voters.filter(import_number=None, pk__lte=ends.get(total, 0)).update(
                import_number=number
            )


def mark_corrections(apps: Any, editor: Any) -> None:
    """Which edits were made by hand was not recorded, so all that may have been are protected."""
    items = apps.get_model("ratings", "Item").objects
    rows = items.filter(digest__isnull=False).values_list(
        "pk", "digest", "file__path", *TEXT_FIELDS
    )
    edited = defaultdict(list)
    for pk, digest, path, *texts in rows.iterator():
        content = "\0".join(" ".join(text.casefold().split()) for text in texts)
        if path is not None:
            stem = path.rpartition("/")[2].rpartition(".")[0].replace("_", " ")
            given = ["" if folded(texts[0]) == folded(stem) else texts[0], *texts[1:]]
            edited[" ".join(compress(TEXT_FIELDS, given))].append(pk)
        elif hashlib.blake2b(content.encode(), digest_size=16).hexdigest() != digest:
            edited[" ".join(TEXT_FIELDS)].append(pk)
    for names, ids in edited.items():
        for start in range(0, len(ids) if names else 0, 500):
            items.filter(pk__in=ids[start : start + 500]).update(corrected=names)


def convert(apps: Any, editor: Any) -> None:
    number_imports(apps, editor)
    mark_corrections(apps, editor)
    apps.get_model("ratings", "Job").objects.filter(
        kind__in=["add_rows", "add_votes"], stage__in=["queued", "running"]
    ).update(
        stage="failed",
        message="An upgrade interrupted it. Add the file again.",
        finished_at=time.time(),
    )
    if editor.connection.vendor == "postgresql":
        # It alters no table that still has checks to make.
        editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("ratings", "0005_competitors_groups_and_files")]

    operations = [
        migrations.RenameField("item", "log_id", "source_id"),
        migrations.AddField(
            "item", "first_title", models.CharField(max_length=32, null=True, editable=False)
        ),
        migrations.AddField("item", "corrected", models.TextField(null=True, editable=False)),
        migrations.AlterField(
            "item", "description", models.TextField(max_length=100_000, blank=True)
        ),
        migrations.AddField("voter", "import_number", models.PositiveIntegerField(null=True)),
        migrations.RemoveField("voteimport", "digest"),
        migrations.AddField(
            "voteimport", "number", models.PositiveIntegerField(default=0), preserve_default=False
        ),
        migrations.AddField("voteimport", "name", models.TextField(default="")),
        migrations.AddField("voteimport", "created", models.DateTimeField(null=True)),
        migrations.AddField("voteimport", "settings", models.JSONField(default=dict)),
        migrations.RunPython(convert),
    ]
