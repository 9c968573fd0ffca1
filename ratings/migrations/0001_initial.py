import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import ratings.models.votes


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Allowance",
            fields=[
                ("key", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("rested_at", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Contest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=100, unique=True, verbose_name="address")),
                ("title", models.CharField(max_length=120)),
                ("question", models.CharField(default="Which is better?", max_length=160)),
                ("description", models.TextField(blank=True, max_length=1000)),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("closed", "Closed")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "closes_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="closing time"),
                ),
                (
                    "access",
                    models.CharField(
                        choices=[
                            ("public", "Anyone: it is listed on the front page"),
                            ("unlisted", "Anyone with its secret address"),
                            ("invited", "Only people with a personal invitation"),
                        ],
                        default="public",
                        max_length=10,
                        verbose_name="who can vote",
                    ),
                ),
                (
                    "results",
                    models.CharField(
                        choices=[
                            ("live", "Live, while people vote"),
                            ("on_closing", "When the contest closes"),
                            ("staff", "Never: only I see them"),
                        ],
                        default="live",
                        max_length=10,
                        verbose_name="when voters see results",
                    ),
                ),
                (
                    "pairing",
                    models.CharField(
                        choices=[
                            ("adaptive", "Adaptive: finds the winners with about half the votes"),
                            ("random", "Purely random"),
                        ],
                        default="adaptive",
                        max_length=10,
                    ),
                ),
                (
                    "order",
                    models.CharField(
                        choices=[
                            ("elo", "Elo: moves with every click"),
                            ("bt", "Bradley–Terry: all votes at once, whatever their order"),
                        ],
                        default="elo",
                        max_length=10,
                        verbose_name="official order",
                    ),
                ),
                (
                    "quota",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="votes for each voter",
                    ),
                ),
                (
                    "captions",
                    models.BooleanField(
                        default=False, verbose_name="show pictures' titles on ballots"
                    ),
                ),
                (
                    "allows_embedding",
                    models.BooleanField(
                        default=False, verbose_name="let other sites embed the voting page"
                    ),
                ),
                (
                    "allows_entries",
                    models.BooleanField(default=False, verbose_name="let visitors submit items"),
                ),
                (
                    "simulated",
                    models.BooleanField(default=False, verbose_name="holds simulated votes"),
                ),
                ("deleted", models.BooleanField(default=False, editable=False)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="contests",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_fingerprint", models.CharField(max_length=64)),
                ("demo_made", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Ledger",
            fields=[
                (
                    "contest",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="ratings.contest",
                    ),
                ),
                ("fixed_k", models.FloatField(null=True)),
                ("votes", models.PositiveBigIntegerField(default=0)),
                ("version", models.PositiveBigIntegerField(default=0)),
                ("last_number", models.PositiveIntegerField(default=0)),
                ("active_items", models.PositiveIntegerField(default=0)),
                ("items_stamp", models.BigIntegerField(default=ratings.models.votes.new_stamp)),
                ("generation", models.PositiveIntegerField(default=0)),
                ("sealed", models.PositiveBigIntegerField(default=0)),
                ("claim", models.PositiveIntegerField(default=0)),
                ("claim_renewed", models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(editable=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "In the contest"),
                            ("retired", "Retired"),
                            ("pending", "Awaiting approval"),
                            ("deleted", "Deleted"),
                            ("staged", "Being imported"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("title", models.CharField(max_length=500)),
                ("description", models.TextField(blank=True, max_length=2000)),
                ("link", models.URLField(blank=True, max_length=2000)),
                ("author", models.CharField(blank=True, max_length=200)),
                ("picture", models.CharField(editable=False, max_length=40, null=True)),
                ("width", models.PositiveIntegerField(default=0, editable=False)),
                ("height", models.PositiveIntegerField(default=0, editable=False)),
                ("consented_at", models.DateTimeField(editable=False, null=True)),
                ("author_key", models.TextField(editable=False, null=True)),
                ("file_key", models.TextField(editable=False, null=True)),
                ("digest", models.CharField(editable=False, max_length=64, null=True)),
                ("log_id", models.TextField(editable=False, null=True)),
                (
                    "contest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="ratings.contest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Complaint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reason",
                    models.TextField(max_length=1000, verbose_name="what is wrong with it?"),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "contest",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="complaints",
                        to="ratings.contest",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="complaints",
                        to="ratings.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.CharField(max_length=40)),
                ("arguments", models.JSONField(default=dict)),
                ("label", models.TextField(default="")),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("renewed", models.FloatField(default=0)),
                ("message", models.TextField(default="")),
                ("details", models.JSONField(default=list)),
                (
                    "contest",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="jobs",
                        to="ratings.contest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "contest",
                        "generation",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("generation", models.PositiveIntegerField()),
                ("number", models.PositiveIntegerField()),
                ("elo", models.FloatField()),
                ("wins", models.PositiveIntegerField()),
                ("losses", models.PositiveIntegerField()),
                ("ties", models.PositiveIntegerField()),
                ("last_vote", models.BigIntegerField(null=True)),
                (
                    "contest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.contest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("code", models.BigIntegerField()),
                ("version", models.PositiveBigIntegerField()),
                ("pickled", models.BinaryField()),
                (
                    "contest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.contest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="VoteImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("votes", models.PositiveBigIntegerField()),
                (
                    "contest",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="ratings.contest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Voter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=40, null=True)),
                ("name", models.CharField(default="", max_length=200)),
                ("invited", models.BooleanField(default=False)),
                ("revoked", models.BooleanField(default=False)),
                ("imported", models.BooleanField(default=False)),
                ("sides_known", models.BooleanField(default=True)),
                ("address", models.CharField(default="", max_length=32)),
                ("excluded", models.BooleanField(default=False)),
                ("cleared", models.BooleanField(default=False)),
                ("staged", models.BooleanField(default=False)),
                ("votes", models.PositiveIntegerField(default=0)),
                ("skips", models.PositiveIntegerField(default=0)),
                ("last_serial", models.PositiveIntegerField(default=0)),
                ("hand", models.BinaryField(default=b"")),
                ("memory", models.BinaryField(default=b"")),
                ("undoable", models.PositiveIntegerField(default=0)),
                ("answered_at", models.FloatField(default=0)),
                ("rested_at", models.FloatField(default=0)),
                (
                    "contest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="voters",
                        to="ratings.contest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("left", models.IntegerField(db_column="left_item")),
                ("right", models.IntegerField(db_column="right_item")),
                (
                    "choice",
                    models.SmallIntegerField(
                        choices=[(0, "right"), (1, "tie"), (2, "left"), (3, "skip")]
                    ),
                ),
                ("time", models.FloatField(null=True)),
                ("ballot", models.IntegerField(null=True)),
                (
                    "random",
                    models.BooleanField(db_default=False, verbose_name="pair drawn at random"),
                ),
                ("undone", models.BooleanField(db_default=False)),
                ("left_before", models.FloatField(null=True)),
                ("right_before", models.FloatField(null=True)),
                ("left_previous", models.BigIntegerField(null=True)),
                ("right_previous", models.BigIntegerField(null=True)),
                (
                    "contest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="ratings.contest",
                    ),
                ),
                (
                    "voter",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.voter",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="History",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("generation", models.PositiveIntegerField()),
                ("number", models.PositiveIntegerField()),
                ("meetings", models.BinaryField()),
                (
                    "contest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.contest",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["contest", "generation", "number"], name="history_by_item")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["contest", "status", "number"], name="item_by_status"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("picture__isnull", False)),
                fields=["contest", "picture"],
                name="item_by_picture",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("author_key__isnull", False)),
                fields=["contest", "author_key"],
                name="item_by_author",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                fields=("contest", "number"), name="item_number_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                condition=models.Q(("digest__isnull", False)),
                fields=("contest", "digest"),
                name="item_once",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["stage"], name="job_by_stage"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("label", ""), ("stage__in", ["queued", "running"])),
                fields=("contest", "task"),
                name="routine_job_once",
            ),
        ),
        migrations.AddIndex(
            model_name="rating",
            index=models.Index(
                fields=["contest", "generation", "-elo", "number"], name="rating_by_elo"
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                fields=("contest", "kind", "code"), name="report_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="voter",
            constraint=models.UniqueConstraint(fields=("contest", "key"), name="voter_once"),
        ),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(fields=["contest", "id"], name="vote_in_order"),
        ),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(
                condition=models.Q(("ballot__isnull", False)),
                fields=["voter", "left", "right"],
                name="vote_by_pair",
            ),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ballot__isnull", False)),
                fields=("voter", "ballot"),
                name="ballot_counts_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("left", models.F("right")), _negated=True), ("choice__range", (0, 3))
                ),
                name="vote_is_well_formed",
            ),
        ),
    ]
