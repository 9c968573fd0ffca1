from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from ratings.models import Installation


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """If the database does not answer, `middleware.Guard` turns that into a 503."""
    Installation.objects.exists()
    return HttpResponse("ok\n", content_type="text/plain")
