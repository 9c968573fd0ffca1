import gc
import os
from contextlib import ExitStack, closing

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import HealthCheck, settings

from ratings.results import cache
from tests.sites import Site

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure():
    # Long commands lower their own priority, and would starve beside other tests that kept theirs.
    os.nice(19)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if "DATABASE_URL" in os.environ:
        config.hook.pytest_deselected(items=[item for item in items if not _uses_database(item)])
        items[:] = filter(_uses_database, items)
    # Tests that share a costly fixture go to one worker.
    browser_files = sorted({item.path for item in items if item.path.parent.name == "browser"})
    for item in items:
        if item.path in browser_files:
            # They often wait, so two browsers get through them sooner than one.
            item.add_marker(pytest.mark.xdist_group(f"browser{browser_files.index(item.path) % 2}"))
        elif {"postgres", "s3", "sample_site", "replies", "catalogues"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group("services"))
    # Collecting garbage among so many modules takes a tenth of the time.
    gc.freeze()
    gc.set_threshold(50_000)


def _uses_database(item):
    """Whether DATABASE_URL could change a test's result."""
    fixtures = {"db", "transactional_db", "migrated"} & set(item.fixturenames)
    uses = fixtures or item.get_closest_marker("django_db")
    return bool(uses) and not item.get_closest_marker("once")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _fresh_process(settings, tmp_path):
    """Ids come round again after a test's rollback, which they never do in production."""
    cache._held.clear()
    default = settings.STORAGES["default"]
    options = default["OPTIONS"] | {"location": tmp_path / "stored-files"}
    settings.STORAGES = settings.STORAGES | {"default": default | {"OPTIONS": options}}


@pytest.fixture
def owner(db):
    """A staff account that is no superuser."""
    return User.objects.create_user("owner", is_staff=True)


@pytest.fixture
def owner_client(owner):
    client = Client()
    client.force_login(owner)
    return client


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """A site with empty tables, which others copy to save making them."""
    with closing(Site(tmp_path_factory.mktemp("site"))) as site:
        site.run("verify")
        yield site


@pytest.fixture
def new_site(tmp_path_factory, migrated):
    """Makes installations that run as real processes. All are stopped after the test."""
    with ExitStack() as sites:

        def make(template=migrated, **options):
            site = Site(tmp_path_factory.mktemp("site"), template=template, **options)
            return sites.enter_context(closing(site))

        yield make
