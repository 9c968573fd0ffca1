from itertools import islice
from typing import Any

from django.db import migrations, models
from django.db.models import F, Q, Value
from django.db.models.functions import Left, StrIndex

KINDS = [("picture", "Picture"), ("sound", "Sound"), ("video", "Video"), ("pages", "Pages")]
STATUSES = [
    ("active", "In the contest"),
    ("retired", "Retired"),
    ("pending", "Awaiting approval"),
    ("deleted", "Deleted"),
    ("staged", "Being imported"),
]


def id_field() -> tuple[str, Any]:
    return "id", models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


def contest_field(related_name: str) -> tuple[str, Any]:
    return "contest", models.ForeignKey(
        "ratings.contest", models.CASCADE, related_name=related_name, db_index=False
    )


def convert(apps: Any, editor: Any) -> None:
    """Every item so far is its own competitor, and every file a picture."""
    file, items = apps.get_model("ratings", "File"), apps.get_model("ratings", "Item").objects
    pictured = items.filter(picture__isnull=False)
    rows = iter(list(pictured.values_list("picture", "contest", "file_key", "width", "height")))
    while batch := list(islice(rows, 2000)):
        file.objects.bulk_create(
            file(
                name=picture.partition(".")[0],
                extension=picture.partition(".")[2],
                contest_id=contest,
                path=path or "",
                width=width,
                height=height,
            )
            for picture, contest, path, width, height in batch
        )
    pictured.update(file=Left("picture", StrIndex("picture", Value(".")) - 1))
    items.update(competitor=F("number"))
    apps.get_model("ratings", "Vote").objects.update(left_item=F("left"), right_item=F("right"))
    if editor.connection.vendor == "postgresql":
        # It alters no table that still has checks to make.
        editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("ratings", "0004_job_kinds_and_result_format")]

    operations = [
        # Files
        migrations.RenameModel("PendingPicture", "File"),
        migrations.RenameField("file", "created", "unused_since"),
        migrations.AlterField("file", "unused_since", models.FloatField(null=True)),
        migrations.AlterField(
            "file",
            "contest",
            models.ForeignKey(
                "ratings.contest", models.DO_NOTHING, related_name="files", db_constraint=False
            ),
        ),
        migrations.AddField(
            "file", "kind", models.CharField(max_length=10, choices=KINDS, default="picture")
        ),
        migrations.AddField("file", "extension", models.CharField(max_length=10, default="")),
        migrations.AddField("file", "path", models.TextField(default="")),
        migrations.AddField("file", "width", models.PositiveIntegerField(default=0)),
        migrations.AddField("file", "height", models.PositiveIntegerField(default=0)),
        migrations.AddField("file", "seconds", models.FloatField(null=True)),
        migrations.AddField("file", "pages", models.PositiveIntegerField(null=True)),
        migrations.AddIndex(
            "file",
            models.Index(
                fields=["unused_since"], condition=Q(unused_since__isnull=False), name="file_unused"
            ),
        ),
        # Systems and groups
        migrations.AddField(
            "contestcounters", "last_system", models.PositiveIntegerField(default=0)
        ),
        migrations.CreateModel(
            "System",
            [
                id_field(),
                contest_field("systems"),
                ("number", models.PositiveIntegerField()),
                ("status", models.CharField(max_length=10, choices=STATUSES, default="active")),
                ("title", models.CharField(max_length=500)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=["contest", "number"], name="system_number_once")
                ]
            },
        ),
        migrations.CreateModel(
            "Group",
            [
                id_field(),
                contest_field("groups"),
                ("number", models.PositiveIntegerField()),
                ("title", models.CharField(max_length=500)),
                (
                    "file",
                    models.ForeignKey(
                        "ratings.file", models.DO_NOTHING, null=True, related_name="groups"
                    ),
                ),
                ("prompt", models.TextField(default="")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=["contest", "number"], name="group_number_once")
                ]
            },
        ),
        # Ratings. Django cannot rename a part of a composite key, and would rebuild the indexes.
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.RunSQL(f"ALTER TABLE ratings_{table} RENAME COLUMN number TO competitor")
                for table in ("rating", "matchhistory")
            ],
            state_operations=[
                migrations.RemoveIndex("rating", "rating_by_elo"),
                migrations.AddField("rating", "competitor", models.PositiveIntegerField()),
                migrations.AlterField(
                    "rating",
                    "pk",
                    models.CompositePrimaryKey(
                        "contest",
                        "generation",
                        "competitor",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                migrations.RemoveField("rating", "number"),
                migrations.AddIndex(
                    "rating",
                    models.Index(
                        fields=["contest", "generation", "-elo", "competitor"], name="rating_by_elo"
                    ),
                ),
                migrations.RemoveIndex("matchhistory", "history_by_item"),
                migrations.RenameField("matchhistory", "number", "competitor"),
                migrations.AddIndex(
                    "matchhistory",
                    models.Index(
                        fields=["contest", "generation", "competitor"], name="history_by_item"
                    ),
                ),
            ],
        ),
        # Votes. None of these has SQLite copy the table.
        migrations.RemoveIndex("vote", "vote_by_pair"),
        migrations.AlterField("vote", "left", models.IntegerField(db_column="left_competitor")),
        migrations.AlterField("vote", "right", models.IntegerField(db_column="right_competitor")),
        migrations.AddField("vote", "left_item", models.IntegerField(null=True)),
        migrations.AddField("vote", "right_item", models.IntegerField(null=True)),
        migrations.AddField(
            "vote", "group", models.IntegerField(null=True, db_column="group_number")
        ),
        # Items
        migrations.RemoveIndex("item", "item_by_picture"),
        migrations.AddField("item", "competitor", models.PositiveIntegerField(null=True)),
        migrations.AddField(
            "item", "group", models.PositiveIntegerField(null=True, editable=False)
        ),
        migrations.AddField(
            "item",
            "file",
            models.ForeignKey(
                "ratings.file",
                models.DO_NOTHING,
                null=True,
                editable=False,
                related_name="items",
                db_index=False,
            ),
        ),
        migrations.RunPython(convert),
        *(
            migrations.RemoveField("item", name)
            for name in ("picture", "width", "height", "file_key")
        ),
        migrations.AlterField("item", "competitor", models.PositiveIntegerField(editable=False)),
        migrations.AddField("item", "columns", models.JSONField(null=True, editable=False)),
        migrations.AddField("item", "text", models.TextField(null=True, editable=False)),
        migrations.AddIndex(
            "item",
            models.Index(fields=["file"], condition=Q(file__isnull=False), name="item_by_file"),
        ),
        migrations.AddIndex(
            "vote",
            models.Index(
                fields=["voter", "left_item", "right_item"],
                condition=Q(ballot__isnull=False),
                name="vote_by_pair",
            ),
        ),
    ]
