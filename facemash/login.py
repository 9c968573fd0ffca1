"""Signing in, with a limit on guesses that a stranger cannot turn against the owner.

django-axes counts failures by source. A source is a network address, except that a browser which
has signed in to an account before is a source of its own for that account. So a guest on the
club's Wi-Fi can lock out the Wi-Fi, but not the owner's laptop.
"""

import ipaddress
import secrets
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse

from ratings.views.addresses import address_hash, keyed_hash
from ratings.views.pages import error_page

_KNOWN_BROWSER = "known_browser"
_A_YEAR = 365 * 24 * 3600


def _account_salt(username: str) -> str:
    return keyed_hash(f"account {username.strip()}")


def attempt_source(request: HttpRequest) -> str:
    salt = _account_salt(request.POST.get("username", ""))
    browser = request.get_signed_cookie(_KNOWN_BROWSER, None, salt=salt)
    source = keyed_hash(f"browser {browser}") if browser else address_hash(request)
    # django-axes keeps sources in an address column, so the hash is dressed as an address.
    return str(ipaddress.IPv6Address(int(source, 16)))


def locked_out(request: HttpRequest, *_: Any, **__: Any) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    return error_page(
        request,
        429,
        "Too many attempts",
        f"Wait {minutes} minutes, or use a browser in which you have signed in before.",
    )


class SignIn(LoginView):
    template_name = "login.html"

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        response.set_signed_cookie(
            _KNOWN_BROWSER,
            secrets.token_urlsafe(12),
            salt=_account_salt(form.get_user().get_username()),
            max_age=_A_YEAR,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
        return response
