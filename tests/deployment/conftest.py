import pytest

from tests.deployment import sample
from tests.services import S3, Postgres
from tests.sites import Site


@pytest.fixture(scope="session")
def postgres():
    """A server of these tests' own, whatever DATABASE_URL says, so that they may restart it."""
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with S3() as server:
        yield server


@pytest.fixture(scope="session")
def sample_site(tmp_path_factory):
    """A backup of the sample site on SQLite and disk, that site, and the people who use it."""
    site = Site(tmp_path_factory.mktemp("site"), DATABASE_URL=None)
    try:
        yield sample.populate(site)
    finally:
        site.close()
