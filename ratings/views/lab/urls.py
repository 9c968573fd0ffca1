from django.urls import path

from ratings.views.lab import lessons

urlpatterns = [
    path("", lessons.index, name="lab"),
    path("film/", lessons.show, {"lesson": "film"}, name="lab_film"),
    path("fermi-dirac/", lessons.show, {"lesson": "fermi"}, name="lab_fermi"),
    path("averages/", lessons.show, {"lesson": "averages"}, name="lab_averages"),
    path("herding/", lessons.show, {"lesson": "herding"}, name="lab_herding"),
]
