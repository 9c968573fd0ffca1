"""The Fermi–Dirac distribution, which is Elo's curve under other names."""

import math

from ratings.maths import elo


def occupancy(energy: float, potential: float, temperature: float) -> float:
    """f(E) = 1 / (1 + e^((E − μ)/kT)), where `potential` is μ and `temperature` is kT."""
    try:
        return 1 / (1 + math.exp((energy - potential) / temperature))
    except OverflowError:
        return 0.0


def temperature_of(scale: float) -> float:
    """The kT at which f(E) equals Elo's expected score on this scale: scale / ln 10."""
    return elo.POINTS_PER_LOGIT * scale / elo.SCALE
