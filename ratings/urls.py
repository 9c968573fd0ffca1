from django.urls import include, path, re_path, register_converter
from django.urls.converters import IntConverter, StringConverter

from ratings.views import appearance, embed, files, home, lab, lazy, leaving, vote


class _Number(IntConverter):
    regex = "[0-9]{1,9}"


class _Format(StringConverter):
    regex = "csv|json"


class _Picture(StringConverter):
    regex = r"[0-9a-f]+\.(?:jpg|webp)"


register_converter(_Number, "number")
register_converter(_Format, "format")
register_converter(_Picture, "picture")

_contest = [
    path("", vote.contest_page, name="contest"),
    path("undo/", vote.send, {"undo": True}),
    path("pictures/<number:size>/<picture:name>", files.picture),
    path("media/<slug:name>/<number:page>", files.media),
    path("embed/", embed.page, name="embed"),
    path("embed/vote/", embed.send),
    path("embed/undo/", embed.send, {"undo": True}),
    path("leaderboard/", lazy("leaderboard.leaderboard_page"), name="leaderboard"),
    path("leaderboard.<format:file_format>", lazy("leaderboard.download"), name="download"),
    path("head-to-head/", lazy("prompts.head_to_head"), name="head_to_head"),
    path("prompts/", lazy("prompts.prompt_list"), name="prompts"),
    path("prompts/<number:number>/", lazy("prompts.prompt_page"), name="prompt"),
    path("live/", lazy("leaderboard.projector"), name="projector"),
    path("items/<number:number>/", lazy("leaderboard.item_page"), name="item"),
    path("items/<number:number>/report/", lazy("reports.report_item"), name="report_item"),
    path("report/", lazy("reports.report_item")),
    path("mine/", lazy("favourites.favourites"), name="favourites"),
    path("mine/again/", lazy("favourites.place_again"), name="place_again"),
    path("picks/<slug:token>/", lazy("favourites.favourites"), name="shared_favourites"),
    path("leave/", leaving.leave),
    path("enter/", lazy("entries.enter"), name="enter"),
    path("qr.svg", lazy("qr_code.qr_code"), name="qr_code"),
]

urlpatterns = [
    # First, since Django tries patterns in turn and this is the one that matters for speed.
    path("c/<slug:slug>/vote/", vote.send),
    path("c/<slug:slug>/", include(_contest)),
    path("", home.home, name="home"),
    path("lab/", lab.index, name="lab"),
    path("lab/film/", lab.show, {"lesson": "film"}, name="lab_film"),
    path("lab/fermi-dirac/", lab.show, {"lesson": "fermi"}, name="lab_fermi"),
    path("lab/averages/", lab.show, {"lesson": "averages"}, name="lab_averages"),
    path("lab/herding/", lab.show, {"lesson": "herding"}, name="lab_herding"),
    path("appearance/", lazy("manage.appearance.appearance"), name="appearance"),
    path("static/logo/<picture:name>", appearance.logo, name="logo"),
    re_path(r"^static/accent/(?P<code>[0-9a-f]{6})\.css$", appearance.accent, name="accent"),
    path("manage/", include("ratings.views.manage.urls")),
]
