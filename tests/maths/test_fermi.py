import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.maths import elo, fermi


def test_elos_temperature():
    assert fermi.temperature_of(400) == pytest.approx(173.72, abs=0.005)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.floats(0, 4000), st.floats(0, 4000), st.floats(1, 1200))
def test_elo_is_fermi_dirac(rating, opponent, scale):
    occupancy = fermi.occupancy(opponent, rating, fermi.temperature_of(scale))
    assert occupancy == pytest.approx(elo.expected(rating, opponent, scale))


def test_the_cold_limit_is_a_step():
    assert [fermi.occupancy(energy, 1, 1e-9) for energy in (0, 1, 2)] == [1, 0.5, 0]
