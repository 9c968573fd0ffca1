"""Django's settings. Operators use environment variables instead: see docs/deployment.md."""

import sys
from datetime import timedelta
from urllib.parse import urlsplit

from facemash import environment

DATA_DIR = environment.data_folder()
PUBLIC_URL = environment.public_url()
TRUSTED_PROXIES = environment.trusted_proxies()
RATE_FACTOR = environment.positive_number("FACEMASH_RATE_FACTOR", 1)
WRITE_WAIT_SECONDS = environment.positive_number("FACEMASH_WRITE_WAIT_SECONDS", 5)
LEASE_SECONDS = environment.positive_number("FACEMASH_LEASE_SECONDS", 12)
STALL_SECONDS = environment.positive_number("FACEMASH_STALL_SECONDS", 30)

SECRET_KEY_FILE = DATA_DIR / "secret_key"
SQLITE_FILE = DATA_DIR / "facemash.sqlite3"
FILES_DIR = DATA_DIR / "files"

SECRET_KEY = environment.secret_key(SECRET_KEY_FILE)
DEBUG = sys.argv[1:2] == ["runserver"]

INSTALLED_APPS = [
    "facemash",
    "ratings",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "axes",
]
MIDDLEWARE = [
    "facemash.middleware.CompressText",
    "facemash.middleware.content_security_policy",
    "facemash.middleware.choose_language",
    "facemash.middleware.check_host",
    "facemash.middleware.LimitBodies",
    "facemash.middleware.ExplainFailures",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "facemash.submissions.ActOnce",
]
ROOT_URLCONF = "facemash.urls"
WSGI_APPLICATION = "facemash.wsgi.application"

TEMPLATES = [
    # Our pages are Jinja templates, which render a ballot several times faster.
    {
        "BACKEND": "facemash.templating.Templates",
        "NAME": "jinja2",
        "DIRS": [environment.ASSETS / "templates"],
        "OPTIONS": {"environment": "facemash.templating.environment"},
    },
    # Django's admin brings its own.
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    },
]

DATABASES = {"default": environment.database(SQLITE_FILE, WRITE_WAIT_SECONDS)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
STORAGES = {
    "default": environment.file_storage(FILES_DIR),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [environment.ASSETS / "static"]
# Served from where they lie, with no `collectstatic`. Our own addresses carry a checksum.
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = "^/static/(?!admin/)"

TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = environment.languages()

# Without a public address, `middleware.check_host` accepts only names that are local to a network.
_host = urlsplit(PUBLIC_URL).hostname
ALLOWED_HOSTS = (
    [f"[{_host}]" if ":" in _host else _host, "localhost", "127.0.0.1", "[::1]"] if _host else ["*"]
)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
CSRF_FAILURE_VIEW = "facemash.errors.csrf_failure"
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
# These two ask for HSTS on every subdomain and in browsers' built-in lists. That would bind the
# owner's other sites for years, which is not ours to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
if not SECURE_SSL_REDIRECT:
    # Browsers ignore this header on plain HTTP, and log an error about it.
    SECURE_CROSS_ORIGIN_OPENER_POLICY = None

# Room for a pasted list, and for a folder of pictures chosen with JavaScript off.
DATA_UPLOAD_MAX_MEMORY_SIZE = 10_000_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500
# Hundreds of uploads may be under way, so only small ones wait in memory.
FILE_UPLOAD_MAX_MEMORY_SIZE = 100_000
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "facemash.uploads.UnnamedFileHandler",
]

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "manage"
LOGOUT_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Failures are counted by where they come from, never by account: see `facemash.login`.
AXES_CLIENT_IP_CALLABLE = "facemash.login.attempt_source"
AXES_LOCKOUT_CALLABLE = "facemash.login.locked_out"
AXES_FAILURE_LIMIT = max(1, round(10 * RATE_FACTOR))
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"no_tokens": {"()": "facemash.logs.HideTokens"}},
    "formatters": {"plain": {"format": "{asctime} {levelname} {message}", "style": "{"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["no_tokens"]}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "django.server": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
    },
}
