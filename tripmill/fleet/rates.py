"""How often each vehicle, and each driver, takes the long way round."""

import numpy as np
import pandas as pd

from tripmill.arguments import checked_frame

_Z_95 = 1.959964  # standard errors that hold 95% of a normal distribution
TALLIED_COLUMNS = ["detour_score", "is_detour", "reason", "excess_m", "excess_fare"]


def rate_vehicles(anomalies: pd.DataFrame) -> pd.DataFrame:
    """A frame like the table `vehicle_rates`. A column `verdict` in `anomalies` overrules `is_detour`."""
    anomalies = checked_frame(anomalies, "anomalies", ["subject", *TALLIED_COLUMNS])
    return _rates(tallies(anomalies), anomalies.subject)


def rate_drivers(anomalies: pd.DataFrame) -> pd.DataFrame:
    """A frame like the table `driver_rates`, over the trips that have a `driver`."""
    anomalies = checked_frame(anomalies, "anomalies", ["subject", *TALLIED_COLUMNS, "driver"])
    rates = _rates(tallies(anomalies), anomalies.driver)
    vehicles = anomalies.groupby("driver").subject.nunique()
    return rates.assign(vehicles=vehicles.reindex(rates.driver).to_numpy())


def tallies(anomalies: pd.DataFrame) -> pd.DataFrame:
    """What each trip adds to its vehicle's counts and sums.

    A trip counts as a detour if a reviewer upheld it, or if it is a case that no reviewer has cleared. With a
    column `trips`, a row stands for that many, and has the sums of their excess.
    """
    verdict = anomalies.reindex(columns=["verdict"]).verdict
    is_upheld = (verdict == "detour").to_numpy(bool)
    is_honest = (verdict == "honest").to_numpy(bool)
    is_case = anomalies.is_detour.to_numpy(bool)
    counts = is_upheld | (is_case & ~is_honest)
    columns = {
        "trips": 1,
        "judged": anomalies.detour_score.notna() | is_upheld,
        "detours": counts,
        "excess_m": anomalies.excess_m.where(counts).fillna(0),
        "excess_fare": anomalies.excess_fare.where(counts).fillna(0),
        "upheld": is_upheld,
        "cleared": is_case & is_honest,
        "multi_stops": (anomalies.reason == "multi_stop") & ~is_honest & ~is_upheld,
    }
    amounts = pd.DataFrame(columns, index=anomalies.index)
    if "trips" in anomalies:
        counted = amounts.columns.drop(["excess_m", "excess_fare"])
        amounts[counted] = amounts[counted].mul(anomalies.trips, axis=0).astype(np.int64)
    return amounts


def _rates(per_trip: pd.DataFrame, owner: pd.Series) -> pd.DataFrame:
    """The sums for each owner with a judged trip, and the rate of detours with Wilson's interval.

    The correction for continuity, half a trip either way, keeps one detour in one trip from topping the list.
    """
    sums = per_trip.groupby(owner).sum().round({"excess_m": 1, "excess_fare": 2})
    sums = sums[sums.judged > 0].reset_index()
    fewest = (sums.detours - 0.5).clip(lower=0)
    most = np.minimum(sums.detours + 0.5, sums.judged)
    return sums.assign(
        rate=sums.detours / sums.judged,
        rate_low=_wilson_bound(fewest, sums.judged, -_Z_95).abs(),  # so that no zero is negative
        rate_high=_wilson_bound(most, sums.judged, _Z_95),
    )


def _wilson_bound(hits: pd.Series, trials: pd.Series, z: float) -> pd.Series:
    spread = np.sqrt(hits * (1 - hits / trials) + z**2 / 4)
    return ((hits + z**2 / 2 + z * spread) / (trials + z**2)).round(6)
