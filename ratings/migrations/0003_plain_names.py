from django.db import migrations, models

MODELS = {
    "Allowance": "RateLimitBucket",
    "Complaint": "ItemReport",
    "History": "MatchHistory",
    "Ledger": "ContestCounters",
    "Report": "CachedResult",
}
FIELDS = [
    ("contestcounters", "claim", "lease_number"),
    ("contestcounters", "claim_renewed", "lease_renewed_at"),
    ("contestcounters", "last_number", "last_item"),
    ("contestcounters", "sealed", "undo_floor_id"),
    ("matchhistory", "meetings", "matches"),
    ("ratelimitbucket", "rested_at", "refilled_at"),
    ("voter", "first_hand", "first_ballots"),
    ("voter", "hand", "pending_ballots"),
    ("voter", "memory", "exposure"),
    ("voter", "rested_at", "refilled_at"),
]


class Migration(migrations.Migration):
    dependencies = [("ratings", "0002_clearings_and_visitors")]

    operations = [
        *(migrations.RenameModel(*names) for names in MODELS.items()),
        *(migrations.RenameField(*names) for names in FIELDS),
        migrations.AlterField(
            "contestcounters",
            "contest",
            models.OneToOneField(
                "ratings.contest",
                models.CASCADE,
                primary_key=True,
                related_name="counters",
                serialize=False,
            ),
        ),
        migrations.AlterField(
            "itemreport",
            "contest",
            models.ForeignKey("ratings.contest", models.CASCADE, related_name="reports"),
        ),
        migrations.AlterField(
            "itemreport",
            "item",
            models.ForeignKey("ratings.item", models.CASCADE, related_name="reports"),
        ),
    ]
