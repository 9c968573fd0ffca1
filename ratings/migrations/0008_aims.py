from typing import Any

from django.db import migrations, models

AIMS = [
    ("winners", "The winners: votes go where the top is in doubt"),
    ("order", "The whole order: every item is judged equally often, as in marking"),
    ("sort", "My own list: each voter sorts all the items, best first"),
    ("random", "Nothing in particular: pairs are drawn at random"),
]
ORDERS = [
    ("elo", "Elo: moves with every click"),
    ("bt", "Bradley–Terry: all votes at once, whatever their order"),
    ("place", "The average place in the voters' own lists"),
]


def convert(apps: Any, editor: Any) -> None:
    apps.get_model("ratings", "Contest")._base_manager.filter(aim="adaptive").update(aim="winners")


class Migration(migrations.Migration):
    dependencies = [("ratings", "0007_languages_and_appearance")]

    operations = [
        migrations.RenameField("contest", "pairing", "aim"),
        migrations.AlterField(
            "contest",
            "aim",
            models.CharField(
                "what do you want to find?", max_length=10, choices=AIMS, default="winners"
            ),
        ),
        migrations.AlterField(
            "contest",
            "order",
            models.CharField("official order", max_length=10, choices=ORDERS, default="elo"),
        ),
        migrations.AddField(
            "contest", "grades", models.CharField(max_length=300, default="", blank=True)
        ),
        migrations.CreateModel(
            "SortingStep",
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
                ("voter", models.BigIntegerField()),
                ("step", models.PositiveIntegerField()),
                ("ballot", models.PositiveIntegerField()),
                ("state", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=["contest", "voter", "step"], name="step_once")
                ]
            },
        ),
        migrations.RunPython(convert),
    ]
