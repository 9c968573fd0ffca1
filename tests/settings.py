"""The product's own settings, with a data folder that lasts as long as the test run."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("FACEMASH_")]:
    del os.environ[name]
os.environ["FACEMASH_DATA_DIR"] = _folder = tempfile.mkdtemp(prefix="facemash-tests-")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from facemash.settings import *  # noqa: E402, F403
from facemash.settings import DATA_DIR, DATABASES  # noqa: E402

if "DATABASE_URL" not in os.environ:
    # A file, as in production. Django's default would be a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
RATE_FACTOR = 1_000_000
# Or each test client would list all the static files as it starts.
WHITENOISE_AUTOREFRESH = True
