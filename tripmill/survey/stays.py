"""The stays that a diary reports or implies, placed by the fixes."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.geodesy import distances_m
from tripmill.spans import Spans
from tripmill.survey.diary import reported
from tripmill.tracks import Ordered

LONGEST_PAUSE_S = 86_400.0
SAME_PLACE_M = 300.0  # a pause that ends farther away hides travel that was not reported
SLACK = pd.Timedelta(minutes=2)  # diaries are kept to about the minute


def possible_stays(diary: pd.DataFrame) -> pd.DataFrame:
    """The reported stays, and the pauses between legs that none of those explains."""
    legs, stays = reported(diary, "leg"), reported(diary, "stay")
    reached = legs.groupby("subject").finished_at.cummax().groupby(legs.subject).shift()
    pauses = legs[["subject"]].assign(started_at=reached, finished_at=legs.started_at)
    pauses = pauses[(pauses.finished_at - pauses.started_at).dt.total_seconds().between(1, LONGEST_PAUSE_S)]
    subjects = pd.Index(diary.subject.astype("str").unique())
    pauses = pauses[~Spans.read(stays, subjects).meet(Spans.read(pauses, subjects))]
    rows = pd.concat([stays[[*pauses, "lat", "lon"]].assign(is_pause=False), pauses.assign(is_pause=True)])
    return rows.sort_values(["subject", "started_at", "finished_at"], ignore_index=True)


def with_circles(stays: pd.DataFrame, fixes: Ordered) -> pd.DataFrame:
    """The stays that have fixes, each with the circle that covers them. A pause needs both ends seen, in one place."""
    _, time_s, lat, lon = fixes.tracks
    near = fixes.spans(stays.assign(started_at=stays.started_at - SLACK, finished_at=stays.finished_at + SLACK))
    seen = near[1] > near[0]
    first, past = (fix[seen] for fix in fixes.spans(stays))
    stays, first, last = stays[seen], np.maximum(first - 1, near[0][seen]), np.minimum(past, near[1][seen] - 1)
    stays = stays.assign(first=first, last=last)
    unseen_s = np.maximum(time_s[first] - seconds(stays.started_at), seconds(stays.finished_at) - time_s[last])
    one_place = distances_m(lat[first], lon[first], lat[last], lon[last]) <= SAME_PLACE_M
    stays = stays[~stays.is_pause | (one_place & (unseen_s <= SLACK.total_seconds()))].reset_index(drop=True)

    count = (stays["last"] - stays["first"] + 1).to_numpy()
    stay = np.repeat(stays.index, count)
    fix = np.arange(len(stay)) - (np.cumsum(count) - 1 - stays["last"].to_numpy())[stay]
    east = np.exp(1j * np.radians(lon[fix]))  # as a direction, so that the mean holds across the 180th meridian
    mean_lon = np.degrees(np.arctan2(np.bincount(stay, east.imag), np.bincount(stay, east.real)))
    centre_lat, centre_lon = (
        stays.lat.fillna(pd.Series(np.bincount(stay, lat[fix]) / count)),
        stays.lon.fillna(pd.Series(mean_lon)),
    )
    reach_m = distances_m(
        centre_lat.to_numpy(np.float64)[stay], centre_lon.to_numpy(np.float64)[stay], lat[fix], lon[fix]
    )
    return stays.assign(lat=centre_lat, lon=centre_lon, radius_m=pd.Series(reach_m).groupby(stay).max())
