"""The page on which a superuser sets how the whole site looks."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ratings.editing.appearance import AppearanceForm
from ratings.models import Appearance
from ratings.views import pages
from ratings.views.access import staff_only


@staff_only
def appearance(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("The site's appearance is for superusers to change.")
    stored = Appearance.objects.first() or Appearance()
    form = AppearanceForm(pages.posted(request), request.FILES or None, instance=stored)
    if not stored.logo_name:
        del form.fields["without_logo"]
    if form.is_valid():
        form.apply()
        messages.success(request, "The site's appearance is saved.")
        return redirect("appearance")
    return pages.page(request, "manage/appearance.html", {"form": form})
