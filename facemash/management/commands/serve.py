import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from facemash import server
from ratings.editing import installation
from ratings.management.base import FacemashCommand
from ratings.models import Installation
from ratings.views import addresses


class Command(FacemashCommand):
    help = "Prepare the data folder, migrate, make the first admin, and serve the site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets in other devices")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=server.default_workers())
        parser.add_argument("--demo", action="store_true", help="add two contests, the first time")
        parser.add_argument(
            "--new-secret-key",
            action="store_true",
            help="accept a changed key, which signs everyone out and voids unanswered ballots",
        )

    def handle(self, *, host: str, port: int, workers: int, demo: bool, **options: Any) -> None:
        server.check_port(host, port)
        installation.check_secret_key(adopt=options["new_secret_key"])
        if demo and not Installation.objects.filter(demo_made=True).exists():
            from ratings.demo.contests import make_demo  # It needs NumPy and Pillow.

            make_demo()
        everywhere = host in ("0.0.0.0", "::")
        if everywhere:
            os.environ[addresses.SHARED_PORT] = str(port)
        shown = "127.0.0.1" if everywhere else f"[{host}]" if ":" in host else host
        address = settings.PUBLIC_URL or f"http://{shown}:{port}"
        lan = [] if settings.PUBLIC_URL else addresses.lan_urls()
        lines = {
            "Facemash is at": f"{address}/",
            "Other devices": lan and lan[0],
            "If that fails": lan[1:] and f"set FACEMASH_URL to {' or '.join(lan[1:])}",
            "Data folder": settings.DATA_DIR,
            "Manage it at": f"{address}/manage/",
            "First login": installation.make_first_admin(),
        }
        for label, text in lines.items():
            if text:
                self.stdout.write(f"{label + ':':16}{text}")
        self.stdout.flush()
        server.run(host, port, workers)
