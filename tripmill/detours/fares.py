"""What a ride costs its passenger, by the tariff."""

import numpy as np

from tripmill.kernels import Floats
from tripmill.settings.tariff import TariffSettings


def fares(distance_m: Floats, time_s: Floats, tariff: TariffSettings) -> Floats:
    """What the meter would show after each ride."""
    charged_km = np.maximum(distance_m - tariff.included_m, 0) / 1000
    return np.asarray(tariff.flag_fall + tariff.per_km * charged_km + tariff.per_minute * time_s / 60)


def excess_fares(driven_m: Floats, reference_m: Floats, excess_s: Floats, tariff: TariffSettings) -> Floats:
    """How much more each ride cost than its reference would have, and at least nothing."""
    return np.maximum(fares(driven_m, excess_s, tariff) - fares(reference_m, np.zeros_like(excess_s), tariff), 0)
