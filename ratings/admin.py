"""Django's admin, under the same ownership rules, and writing through the same functions."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, cast

from django.contrib import admin
from django.core import paginator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import cached_property
from django.utils.html import format_html_join

from ratings.editing import contests, items
from ratings.editing.forms import ContestForm, ItemForm
from ratings.models import Contest, Item, Status, Vote

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
    Paginator = paginator.Paginator[Any]
else:
    ModelAdmin = admin.ModelAdmin
    Paginator = paginator.Paginator

_MOST_LISTED = 10_000

admin.site.site_header = admin.site.site_title = "Facemash"
admin.site.index_title = "Accounts and records"
admin.site.site_url = "/manage/"


class _CappedPaginator(Paginator):
    """Counting a million rows takes longer than all the rest of the page."""

    @cached_property
    def count(self) -> int:
        return cast(QuerySet[Any], self.object_list).order_by()[:_MOST_LISTED].count()


class _Owned(ModelAdmin):
    """Any staff account may look. `get_queryset` decides at what."""

    show_full_result_count = view_on_site = False
    paginator = _CappedPaginator
    staged: dict[str, Any] = {}
    """The look-up that finds rows of an unfinished import."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request).exclude(**self.staged)
        # Asked this way, the database walks back from the newest row rather than sorting them all.
        own = Contest.objects.managed_by(request.user).filter(pk=OuterRef("contest"))
        return rows.filter(Exists(own))

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class _Deletable(_Owned):
    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would load every vote to list it."""
        return [str(each) for each in objs], {}, set(), []

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for each in queryset:
            self.delete_model(request, each)


@admin.register(Contest)
class ContestAdmin(_Deletable):
    form = ContestForm
    list_display = ["title", "state", "access", "owner", "pages"]
    list_filter = ["state", "access"]
    search_fields = ["title"]
    prepopulated_fields = {"slug": ["title"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Contest]:
        return Contest.objects.managed_by(request.user).select_related("owner")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["pages"] if getattr(request.user, "is_superuser", False) else ["pages", "owner"]

    @admin.display
    def pages(self, contest: Contest) -> str:
        names = {
            "dashboard": "Manage",
            "leaderboard": "Leaderboard",
            "formulas": "The film's formula",
        }
        links = [
            (reverse(name, args=[contest.slug]), text) for name, text in names.items() if contest.pk
        ]
        return format_html_join(" · ", '<a href="{}">{}</a>', links)

    def save_model(self, request: HttpRequest, obj: Contest, form: Any, change: bool) -> None:
        if change:
            contests.update(obj, form.changes)
        else:
            obj.owner_id = obj.owner_id or request.user.pk
            contests.create(obj)

    def delete_model(self, request: HttpRequest, obj: Contest) -> None:
        contests.delete(obj)


@admin.register(Item)
class ItemAdmin(_Deletable):
    form = ItemForm
    fields = ["contest", "number", "status", *items.TEXT_FIELDS, "consented_at", "shown"]
    readonly_fields = ["contest", "number", "status", "consented_at"]
    list_display = ["title", "contest", "number", "status", "author"]
    list_filter = ["status"]
    search_fields = ["title", "author"]
    actions = ["retire", "restore"]
    staged = {"status": Status.STAGED}

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff and not (obj and obj.status == Status.DELETED)

    @admin.action(description="Retire selected items")
    def retire(self, request: HttpRequest, queryset: QuerySet[Item]) -> None:
        for item in queryset:
            items.set_status(item, Status.RETIRED)

    @admin.action(description="Approve or restore selected items")
    def restore(self, request: HttpRequest, queryset: QuerySet[Item]) -> None:
        for item in queryset:
            items.set_status(item, Status.ACTIVE)

    def save_model(self, request: HttpRequest, obj: Item, form: Any, change: bool) -> None:
        items.edit(obj, form.changes)

    def delete_model(self, request: HttpRequest, obj: Item) -> None:
        items.set_status(obj, Status.DELETED)


@admin.register(Vote)
class VoteAdmin(_Owned):
    fields = ("id", "contest", "voter", "left", "right", "choice", "cast_at", "undone")
    list_display = fields
    list_select_related = ["contest", "voter"]
    staged = {"voter__staged": True}

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display
    def cast_at(self, vote: Vote) -> datetime | None:
        return None if vote.time is None else datetime.fromtimestamp(vote.time, UTC)
