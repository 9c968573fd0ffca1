from django.urls import include, path

from ratings.views import lazy

_contest = [
    path("", lazy("manage.dashboard.dashboard"), name="dashboard"),
    path("jobs/", lazy("manage.dashboard.job_list"), name="jobs"),
    path("jobs/dismiss/", lazy("manage.dashboard.dismiss_jobs"), name="dismiss_jobs"),
    path("settings/", lazy("manage.contests.settings_page"), name="settings"),
    path("state/", lazy("manage.contests.set_state"), name="set_state"),
    path("quota/", lazy("manage.contests.set_quota"), name="set_quota"),
    path("delete/", lazy("manage.contests.delete"), name="delete_contest"),
    path("items/", lazy("manage.items.item_list"), name="items"),
    path("items/add/", lazy("manage.uploads.add_items"), name="add_items"),
    path("items.<format:file_format>", lazy("manage.items.download_items"), name="download_items"),
    path("previews/<number:number>/", lazy("manage.previews.preview"), name="preview"),
    path("items/<number:number>/", lazy("manage.items.edit_item"), name="edit_item"),
    path("items/<number:number>/status/", lazy("manage.items.set_status"), name="set_status"),
    path(
        "systems/<number:number>/status/",
        lazy("manage.items.set_system_status"),
        name="set_system_status",
    ),
    path("share/", lazy("manage.sharing.share"), name="share"),
    path(
        "invitations.csv", lazy("manage.sharing.download_invitations"), name="download_invitations"
    ),
    path(
        "invitations/<number:number>/",
        lazy("manage.sharing.change_invitation"),
        name="change_invitation",
    ),
    path("voters/", lazy("manage.voters.voter_list"), name="voters"),
    path(
        "voters.<format:file_format>", lazy("manage.voters.download_voters"), name="download_voters"
    ),
    path("voters/all/", lazy("manage.voters.correct_all"), name="correct_all"),
    path("voters/<number:number>/", lazy("manage.voters.set_excluded"), name="set_excluded"),
    path("votes/", lazy("manage.votes.votes_page"), name="votes"),
    path("votes.<format:file_format>", lazy("manage.votes.download_votes"), name="download_votes"),
    path("imports/<number:number>/", lazy("manage.votes.take_back"), name="take_back"),
    path("formulas/", lazy("manage.formulas.formulas"), name="formulas"),
    path("methods/", lazy("manage.methods.methods"), name="methods"),
]

urlpatterns = [
    path("", lazy("manage.contests.index"), name="manage"),
    path("<slug:slug>/", include(_contest)),
]
