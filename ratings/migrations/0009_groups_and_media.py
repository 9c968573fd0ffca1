from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ratings", "0008_aims")]

    operations = [
        migrations.AddField(
            "contest", "offers_both_bad", models.BooleanField("offer “Both are bad”", default=False)
        ),
        migrations.AddField("contestcounters", "has_groups", models.BooleanField(default=False)),
        migrations.AddField("file", "container", models.CharField(max_length=10, null=True)),
        migrations.AddField("group", "html", models.TextField(null=True)),
        migrations.AddField("item", "html", models.TextField(null=True, editable=False)),
        migrations.AddField("vote", "both_bad", models.BooleanField(null=True)),
        migrations.RemoveConstraint("job", "routine_job_once"),
        migrations.AddConstraint(
            "job",
            models.UniqueConstraint(
                fields=["contest", "kind"],
                condition=models.Q(kind__in=["standings", "audit", "formulas", "prompts", "erase"])
                & models.Q(stage__in=["queued", "running"]),
                name="routine_job_once",
            ),
        ),
        migrations.AddIndex(
            "group", models.Index(fields=["contest", "title"], name="group_by_title")
        ),
        migrations.AddIndex(
            "item",
            models.Index(
                fields=["contest", "group", "status", "number", "competitor"],
                condition=models.Q(group__isnull=False),
                name="item_by_group",
            ),
        ),
    ]
