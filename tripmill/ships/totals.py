"""Calls summed up: by port and day, and by port and type of ship."""

import numpy as np
import pandas as pd

from tripmill.clock import DAY_S, instants, local_seconds, seconds
from tripmill.kernels import Floats, Ints
from tripmill.ships.silences import feed_s
from tripmill.spans import Spans
from tripmill.tracks import ranges

_COUNTS = ["arrivals", "departures", "ships_at_anchor", "ships_at_berth", "timed_calls"]


def port_times(calls: pd.DataFrame) -> pd.DataFrame:
    """A frame like `port_times`."""
    is_timed = _is_timed(calls)
    times = {name: calls[name].where(is_timed) for name in ("wait_s", "berth_s", "duration_s")}
    by_type = calls.assign(is_timed=is_timed, **times).groupby(["poi_id", "ship_type"], dropna=False, as_index=False)
    return by_type.agg(
        port_name=("port_name", "first"),
        calls=("subject", "size"),
        ships=("subject", "nunique"),
        timed_calls=("is_timed", "sum"),
        median_wait_s=("wait_s", "median"),
        mean_wait_s=("wait_s", "mean"),
        median_berth_s=("berth_s", "median"),
        median_duration_s=("duration_s", "median"),
    )


def port_days(ports: pd.DataFrame, calls: pd.DataFrame, halts: pd.DataFrame, feed: Spans) -> pd.DataFrame:
    """A frame like `port_days`. `halts` are those of the calls, and `feed` is when some ship was heard."""
    ports = ports.set_index("poi_id")
    arrived = calls[calls.status.isin(["complete", "unfinished"])]
    left = calls[calls.status.isin(["complete", "start_unseen"])]
    timed = calls[_is_timed(calls)]

    def by_day(rows: pd.DataFrame, times: pd.Series) -> pd.api.typing.DataFrameGroupBy:
        return rows.assign(day=_local_day(ports, rows.poi_id, seconds(times))).groupby(["poi_id", "day"])

    waits = by_day(timed, timed.started_at).wait_s
    figures = {
        "arrivals": by_day(arrived, arrived.started_at).size(),
        "departures": by_day(left, left.finished_at).size(),
        "ships_at_anchor": _ships_present(ports, halts[halts.kind == "anchorage"]),
        "ships_at_berth": _ships_present(ports, halts[halts.kind == "berth"]),
        "timed_calls": waits.size(),
        "median_wait_s": waits.median(),
        "mean_wait_s": waits.mean(),
    }
    days = _heard_days(ports, feed)
    keys = pd.MultiIndex.from_frame(days[["poi_id", "day"]])
    days = days.assign(**{name: figure.reindex(keys).to_numpy(float) for name, figure in figures.items()})
    days[_COUNTS] = days[_COUNTS].fillna(0).astype(np.int64)
    return days.assign(port_name=ports.name.reindex(days.poi_id).array, day=days.day.to_numpy().astype("datetime64[D]"))


def _is_timed(calls: pd.DataFrame) -> pd.Series:
    """A call that lacks an end, or in which the ship only anchored, says nothing of how long a berth takes."""
    return (calls.status == "complete") & (calls.berth_s > 0)


def _local_s(ports: pd.DataFrame, port_ids: pd.Series, time_s: Floats) -> Floats:
    centres = ports.reindex(port_ids)
    return local_seconds(time_s, centres.lat.to_numpy(), centres.lon.to_numpy())


def _local_day(ports: pd.DataFrame, port_ids: pd.Series, time_s: Floats) -> Ints:
    """The day by each port's own clock, counted from 1970."""
    return (_local_s(ports, port_ids, time_s) // DAY_S).astype(np.int64)


def _on_each_day(ports: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Each row of `poi_id, started_at, finished_at`, once for each local `day` that it touches."""
    first_day = _local_day(ports, rows.poi_id, seconds(rows.started_at))
    past_day = _local_day(ports, rows.poi_id, seconds(rows.finished_at)) + 1
    return rows.iloc[np.repeat(np.arange(len(rows)), past_day - first_day)].assign(day=ranges(first_day, past_day))


def _ships_present(ports: pd.DataFrame, halts: pd.DataFrame) -> pd.Series:
    stays = halts[["subject", "started_at", "finished_at"]].assign(poi_id=halts.port_id)
    return _on_each_day(ports, stays).groupby(["poi_id", "day"]).subject.nunique()


def _heard_days(ports: pd.DataFrame, feed: Spans) -> pd.DataFrame:
    """A row of `poi_id, day, heard_s` for each port, and each of its local days on which some ship was heard."""
    spans = pd.DataFrame({"started_at": instants(feed.start_s), "finished_at": instants(feed.end_s)})
    days = _on_each_day(ports, ports.reset_index()[["poi_id"]].merge(spans, how="cross"))
    days = days[["poi_id", "day"]].drop_duplicates().sort_values(["poi_id", "day"], ignore_index=True)

    def midnight(day: pd.Series) -> pd.DatetimeIndex:
        local_s = day.to_numpy(float) * DAY_S
        nearly_s = local_s - (_local_s(ports, days.poi_id, local_s) - local_s)
        offset_s = _local_s(ports, days.poi_id, nearly_s) - nearly_s  # looked up again, in case the clock just changed
        return instants(local_s - offset_s)

    whole_days = pd.DataFrame({"started_at": midnight(days.day), "finished_at": midnight(days.day + 1)})
    return days.assign(heard_s=feed_s(feed, whole_days))
