import time
from collections import Counter
from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import F, Max, Q
from django.db.models.functions import Cast

from ratings.models.items import folded


def convert(apps: Any, editor: Any) -> None:
    for ledger in apps.get_model("ratings", "Ledger").objects.select_related("contest"):
        _gather_cleared(ledger)
        _update_waiting_jobs(ledger.contest)
    # An import that failed used to keep its staged rows. This has the worker look for them.
    apps.get_model("ratings", "Ledger").objects.filter(claim__gt=F("generation")).update(
        claim_renewed=1
    )
    _refold_authors(apps.get_model("ratings", "Item"))
    _forget_deleted_titles(apps)
    if editor.connection.vendor == "postgresql":
        # It alters no table that still has checks to make.
        editor.connection.check_constraints()


def _gather_cleared(ledger: Any) -> None:
    """Which clearing took whom was not recorded. An invitee's rows must go to different ones."""
    contest = ledger.contest
    # Clearing and restoring left rows behind that nobody can use. Those that the log names stay.
    contest.voters.filter(key=None, imported=False, answered_at=0).delete()
    contest.voters.filter(Q(cleared=False) | Q(votes=0), key=None, invited=True).update(
        invited=False
    )
    cleared = contest.voters.filter(cleared=True)
    if not cleared.exists():
        return
    guests = list(cleared.filter(invited=True).order_by("-pk").values_list("pk", "name"))
    most = max(Counter(name for _, name in guests).values(), default=1)
    newest_first = [contest.clearings.create() for _ in range(most)][::-1]
    cleared.update(clearing=newest_first[0])
    current = contest.voters.filter(invited=True, key__isnull=False).values(
        "name", "key", "revoked"
    )
    links, seen = {link.pop("name"): link for link in current}, Counter[str]()
    for pk, name in guests:
        cleared.filter(pk=pk).update(clearing=newest_first[seen[name]], **links.get(name, {}))
        seen[name] += 1


def _update_waiting_jobs(contest: Any) -> None:
    for task, argument, rows in [
        ("clear_votes", "last_vote", contest.votes),
        ("restore_cleared", "clearing_id", contest.clearings),
    ]:
        last = rows.aggregate(last=Max("pk"))["last"] or 0
        contest.jobs.filter(task=task).update(arguments={argument: last})


def _refold_authors(item: Any) -> None:
    for pk, author, key in list(
        item.objects.exclude(author="").values_list("pk", "author", "author_key")
    ):
        if folded(author) != key:
            item.objects.filter(pk=pk).update(author_key=folded(author) or None)


def _forget_deleted_titles(apps: Any) -> None:
    history = apps.get_model("admin", "LogEntry").objects.filter(content_type__app_label="ratings")
    for model, living in [("item", ~Q(status="deleted")), ("contest", Q(deleted=False))]:
        rows = apps.get_model("ratings", model).objects.filter(living)
        gone = history.filter(content_type__model=model).exclude(
            object_id__in=rows.values(text=Cast("pk", models.TextField()))
        )
        gone.update(object_repr=f"Deleted {model}")


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0001_initial"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [
        migrations.CreateModel(
            name="Clearing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(null=True)),
                ("onlookers", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="PendingPicture",
            fields=[
                ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("created", models.FloatField(default=time.time)),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("browser", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("digest", models.CharField(max_length=32)),
                ("time", models.FloatField()),
                ("location", models.TextField(default="")),
                ("messages", models.JSONField(default=list)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="voter",
            name="voter_once",
        ),
        migrations.AddField(
            model_name="ledger",
            name="onlookers",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="voter",
            name="earned_ballots",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="voter",
            name="first_hand",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddField(
            model_name="clearing",
            name="contest",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="clearings",
                to="ratings.contest",
            ),
        ),
        migrations.AddField(
            model_name="voter",
            name="clearing",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="voters",
                to="ratings.clearing",
            ),
        ),
        migrations.AddIndex(
            model_name="voter",
            index=models.Index(fields=["contest", "key"], name="voter_by_key"),
        ),
        migrations.AddIndex(
            model_name="voter",
            index=models.Index(
                condition=models.Q(("clearing__isnull", False)),
                fields=["clearing"],
                name="voter_by_clearing",
            ),
        ),
        migrations.AddField(
            model_name="pendingpicture",
            name="contest",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="ratings.contest",
            ),
        ),
        migrations.RunPython(convert),
        migrations.RemoveField(
            model_name="voter",
            name="cleared",
        ),
        migrations.AddConstraint(
            model_name="voter",
            constraint=models.UniqueConstraint(
                condition=models.Q(("clearing__isnull", True)),
                fields=("contest", "key"),
                name="voter_once",
            ),
        ),
    ]
