from django.conf import settings
from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.http import Http404, HttpRequest, HttpResponseBase
from django.urls import path
from django.utils import translation
from django.views.decorators.cache import cache_control
from django.views.generic import RedirectView
from django.views.i18n import JavaScriptCatalog

from facemash import errors, health, login
from ratings import urls

_catalogue = JavaScriptCatalog.as_view(packages=["ratings"])


@cache_control(max_age=31_536_000, immutable=True)
def script_texts(request: HttpRequest, language: str) -> HttpResponseBase:
    """Pages ask for it at an address that changes with the translations."""
    if language not in dict(settings.LANGUAGES):
        raise Http404
    translation.activate(language)
    return _catalogue(request)


urlpatterns = [
    # Not through `include`, which would cost every vote a second resolver.
    *urls.urlpatterns,
    path("static/messages/<slug:language>.js", script_texts, name="script_texts"),
    path("healthz", health.healthz),
    path("login/", login.SignIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("admin/login/", login.SignIn.as_view(next_page="admin:index")),
    # Django's "view on site" would tell any staff account any contest's secret address.
    path("admin/r/<path:exception>", errors.not_found),
    path("admin/", admin.site.urls),
    path("favicon.ico", RedirectView.as_view(url="/static/icon.svg", permanent=True)),
]

handler400 = "facemash.errors.bad_request"
handler403 = "facemash.errors.forbidden"
handler404 = "facemash.errors.not_found"
handler500 = "facemash.errors.server_error"
