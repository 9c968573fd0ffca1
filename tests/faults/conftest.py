import pytest


@pytest.fixture
def site(new_site):
    """Not yet serving. It has a contest, "race", with more pairs than a voter will get through."""
    return new_site().add_list("race", 100)
