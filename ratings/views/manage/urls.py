from django.urls import include, path

from ratings.views.manage import (
    contests,
    dashboard,
    formulas,
    items,
    methods,
    sharing,
    uploads,
    voters,
)

_contest = [
    path("", dashboard.dashboard, name="dashboard"),
    path("jobs/", dashboard.job_list, name="jobs"),
    path("jobs/dismiss/", dashboard.dismiss_jobs, name="dismiss_jobs"),
    path("settings/", contests.settings_page, name="settings"),
    path("state/", contests.set_state, name="set_state"),
    path("delete/", contests.delete, name="delete_contest"),
    path("items/", items.item_list, name="items"),
    path("items/add/", uploads.add_items, name="add_items"),
    path("items/confirm/", uploads.confirm_list, name="confirm_list"),
    path("items/<number:number>/", items.edit_item, name="edit_item"),
    path("items/<number:number>/status/", items.set_status, name="set_status"),
    path("share/", sharing.share, name="share"),
    path("invitations.csv", sharing.download_invitations, name="download_invitations"),
    path("invitations/<number:number>/", sharing.change_invitation, name="change_invitation"),
    path("voters/", voters.voter_list, name="voters"),
    path("voters/all/", voters.correct_all, name="correct_all"),
    path("voters/<number:number>/", voters.set_excluded, name="set_excluded"),
    path("votes/", uploads.votes_page, name="votes"),
    path("votes.<format:file_format>", uploads.download_votes, name="download_votes"),
    path("formulas/", formulas.formulas, name="formulas"),
    path("methods/", methods.methods, name="methods"),
]

urlpatterns = [path("", contests.index, name="manage"), path("<slug:slug>/", include(_contest))]
