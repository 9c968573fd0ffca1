"""The least that Django can do for a durable vote. Our vote is measured against this.

It has the server, workers and SQLite settings of the site, only the security and CSRF middleware,
three plain statements and a tiny form. Run it as `floor.py serve --port N [--threads N]`.
"""

import argparse
import os
import random
from pathlib import Path

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection, transaction
from django.http import HttpResponse
from django.middleware.csrf import get_token
from django.template import Context, Engine
from django.urls import path
from granian import Granian

from facemash import environment, server

ITEMS = 100
FORM = Engine().from_string(
    '<form class="ballot" method="post" action="/c/floor/vote/">'
    '<input type="hidden" name="csrfmiddlewaretoken" value="{{ token }}">'
    '<input type="hidden" name="ballot" value="{{ left }}.{{ right }}">'
    '<button name="choice" value="left"><b>Item {{ left }}</b></button>'
    '<button name="choice" value="right"><b>Item {{ right }}</b></button></form>'
)


def ballot(request):
    left, right = map(str, random.sample(range(1, ITEMS + 1), 2))
    context = {"token": get_token(request), "left": left, "right": right}
    return HttpResponse(FORM.render(Context(context)))


def vote(request):
    left, right = map(int, request.POST["ballot"].split("."))
    score = request.POST["choice"] == "left"
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT id, elo FROM item WHERE id IN (%s, %s)", [left, right])
        elo = dict(cursor.fetchall())
        change = 32 * (score - 1 / (1 + 10 ** ((elo[right] - elo[left]) / 400)))
        cursor.execute(
            "UPDATE item SET elo = CASE id WHEN %s THEN %s ELSE %s END WHERE id IN (%s, %s)",
            [left, elo[left] + change, elo[right] - change, left, right],
        )
        cursor.execute("INSERT INTO vote (a, b, score) VALUES (%s, %s, %s)", [left, right, +score])
    return ballot(request)


urlpatterns = [path("c/floor/vote/", vote), path("c/floor/", ballot), path("healthz", ballot)]


def create_tables():
    key = "INTEGER PRIMARY KEY" if connection.vendor == "sqlite" else "BIGSERIAL PRIMARY KEY"
    if "item" not in connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute("CREATE TABLE item (id INTEGER PRIMARY KEY, elo DOUBLE PRECISION)")
            cursor.execute(f"CREATE TABLE vote (id {key}, a INTEGER, b INTEGER, score INTEGER)")
            cursor.executemany(
                "INSERT INTO item VALUES (%s, 1500)", [[n + 1] for n in range(ITEMS)]
            )


def application():
    folder = Path(os.environ["FACEMASH_DATA_DIR"])
    folder.mkdir(exist_ok=True)
    database = environment.database(folder / "floor.sqlite3", wait_seconds=5)
    if database["ENGINE"] == "facemash.sqlite":
        database["ENGINE"] = "django.db.backends.sqlite3"
    settings.configure(
        SECRET_KEY="only for the benchmark",
        ALLOWED_HOSTS=["*"],
        ROOT_URLCONF=__name__,
        DATABASES={"default": database},
        WRITE_WAIT_SECONDS=5,
        USE_I18N=False,
        MIDDLEWARE=[
            "django.middleware.security.SecurityMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
        ],
    )
    return get_wsgi_application()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("serve")
    parser.add_argument("--port", type=int)
    parser.add_argument("--threads", type=int, default=server.THREADS)
    options = parser.parse_args()
    application()
    create_tables()
    connection.close()
    same = server.granian_options("127.0.0.1", options.port, server.default_workers())
    bare = Granian("floor", **same | {"blocking_threads": options.threads})
    bare.serve(target_loader=application, wrap_loader=False)


if __name__ == "__main__":
    main()
