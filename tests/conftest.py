import os

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import HealthCheck, settings

from ratings.results import reports
from tests.sites import Site

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _fresh_process(settings, tmp_path):
    """Ids come round again after a test's rollback, which they never do in production."""
    reports._held.clear()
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


@pytest.fixture
def new_site(tmp_path_factory):
    """Makes installations that run as real processes. All are stopped after the test."""
    sites = []

    def make(**options):
        sites.append(Site(tmp_path_factory.mktemp("site"), **options))
        return sites[-1]

    yield make
    for site in reversed(sites):
        site.close()
