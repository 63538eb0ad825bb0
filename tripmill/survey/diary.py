"""The trips that a diary's legs and stays amount to."""

import numpy as np
import pandas as pd

from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans

WAITED_FOR = ("bus", "rail", "air")
LONGEST_LEG_S = 4 * 3600.0  # a longer one stands for a whole outing


def reported(diary: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The diary's rows of one kind, in order. With no `kind` column, all are legs."""
    rows = diary.reindex(columns=["subject", "started_at", "finished_at", "kind", "mode", "purpose", "lat", "lon"])
    rows = rows.astype({"subject": "str", "kind": "str", "mode": "str", "purpose": "str"})
    rows = rows[rows.kind.fillna("leg") == kind]
    return rows.sort_values(["subject", "started_at", "finished_at", "mode", "purpose"], ignore_index=True)


def reported_trips(diary: pd.DataFrame, subjects: pd.Index, settings: StopSettings) -> pd.DataFrame:
    """Legs chained into `subject, started_at, finished_at, mode, purpose`, in order and with no overlap.

    A pause ends a trip if it is long enough to be a stop, unless it is a wait for public transport. So does a change
    of purpose at any pause. The mode is that of the longest ride.
    """
    legs = reported(pd.concat([diary, _between_stays(diary, subjects)]), "leg")
    own = Spans.read(legs, subjects)
    reached = np.append(-1, np.maximum.accumulate(own.end))[:-1]
    pause_s = np.where(reached.real == own.track, own.start.imag - reached.imag, np.inf)
    allowed_s = np.maximum(settings.min_duration_s, legs["mode"].isin(WAITED_FOR) * settings.max_transfer_s)
    other_purpose = (legs.purpose != legs.purpose.shift()) & legs.purpose.notna() & legs.purpose.shift().notna()
    chain = ((pause_s > allowed_s) | (other_purpose & (pause_s > 0))).cumsum()
    trips = legs.groupby(chain).agg({"subject": "first", "started_at": "min", "finished_at": "max", "purpose": "last"})
    by_weight = np.lexsort([own.duration_s, legs["mode"] != "walk"])
    return trips.assign(mode=legs["mode"].iloc[by_weight].groupby(chain).last()).reset_index(drop=True)


def _between_stays(diary: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """The travel that a diary of activities implies, with the purpose of the stay that it led to."""
    stays = reported(diary, "stay")
    own = Spans.read(stays, subjects)
    between = Spans(np.maximum.accumulate(own.end)[:-1], own.start[1:])
    brief = (between.start.real == between.end.real) & (between.duration_s > 0) & (between.duration_s <= LONGEST_LEG_S)
    implied = brief & ~Spans.read(reported(diary, "leg"), subjects).meet(between)
    return between.take(implied).frame(subjects).assign(purpose=stays.purpose.array[1:][implied])
