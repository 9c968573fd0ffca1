"""The WSGI application, told the truth about each request's scheme and sender."""

import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.cache import close_caches
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import reset_queries
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "facemash.settings")


def _assume_https(inner: WSGIApplication) -> WSGIApplication:
    """We never speak TLS ourselves, so an https address means that a proxy has done so."""

    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["wsgi.url_scheme"] = "https"
        return inner(environ, start_response)

    return wrapped


application: WSGIApplication = get_wsgi_application()
if not settings.DEBUG:
    # Each would cost every vote some microseconds: no query is logged, and no cache is used.
    request_started.disconnect(reset_queries)
    request_finished.disconnect(close_caches)
if settings.TRUSTED_PROXIES:
    application = wrap_wsgi_with_proxy_headers(application, settings.TRUSTED_PROXIES)
if settings.SECURE_SSL_REDIRECT:
    application = _assume_https(application)
