from typing import Any

from django.db import migrations, models
from django.db.models import F, Q


def convert_jobs(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("ratings", "Job").objects
    # Pictures that a request added itself were recorded with no task.
    jobs.filter(kind="").update(kind="add_files")
    jobs.filter(stage__in=["done", "failed"]).update(finished_at=F("lease_renewed_at"))


class Migration(migrations.Migration):
    dependencies = [("ratings", "0003_plain_names")]

    operations = [
        migrations.RemoveConstraint("job", "routine_job_once"),
        migrations.RenameField("job", "task", "kind"),
        migrations.RenameField("job", "attempts", "lease_number"),
        migrations.RenameField("job", "renewed", "lease_renewed_at"),
        migrations.AlterField("job", "lease_number", models.PositiveIntegerField(default=0)),
        migrations.AddField("job", "finished_at", models.FloatField(null=True)),
        migrations.AddConstraint(
            "job",
            models.UniqueConstraint(
                fields=["contest", "kind"],
                condition=Q(kind__in=["standings", "audit", "formulas", "erase"])
                & Q(stage__in=["queued", "running"]),
                name="routine_job_once",
            ),
        ),
        migrations.RunPython(convert_jobs),
        # What it held is computed again.
        migrations.DeleteModel("CachedResult"),
        migrations.CreateModel(
            "CachedResult",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "contest",
                    models.ForeignKey(
                        "ratings.contest", models.CASCADE, related_name="+", db_index=False
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("format", models.PositiveIntegerField()),
                ("version", models.PositiveBigIntegerField()),
                ("data", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=["contest", "kind"], name="result_once")
                ]
            },
        ),
    ]
