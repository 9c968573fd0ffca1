"""What `tests.warm` imports once, before it forks. None of it reads a setting."""

import gc
import os
from contextlib import suppress
from importlib import import_module

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_MODULES = """
    anyascii chardet filelock granian ijson jinja2 jinja2.ext msgspec numpy numpy.random pillow_heif
    PIL.ImageCms psutil scipy.sparse.csgraph scipy.sparse.linalg scipy.stats segno tqdm
    django.contrib.admin django.contrib.staticfiles.finders django.core.management.commands.migrate
    django.core.wsgi django.db.backends.sqlite3.base django.db.migrations.executor
    django.template.backends.django django.template.backends.jinja2 django.test django.views.generic
    ratings.charts ratings.formats.item_lists ratings.formats.vote_logs ratings.maths.certainty
    ratings.maths.fair_play ratings.media.pictures django.forms django.views.i18n dj_database_url
    ifaddr platformdirs whitenoise.middleware psycopg boto3.s3.transfer tests.warm
"""
for name in _MODULES.split():
    # The extras may be missing.
    with suppress(ModuleNotFoundError):
        import_module(name)
# A server forks from two threads. A module that one was importing would stay locked in the child.
import_module("encodings.idna")
import_module("multiprocessing.popen_fork")

# A million rounds take a third of a second, at every sign-in.
import_module("django.contrib.auth.hashers").PBKDF2PasswordHasher.iterations = 1
# Or each child's first collection would copy all this memory.
gc.freeze()
gc.set_threshold(50_000)
