"""What a diary of legs says about trips and stays."""

import numpy as np
import pandas as pd

from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans

WAITED_FOR = ("bus", "rail", "air")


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
    legs = reported(diary, "leg")
    own = Spans.read(legs, subjects)
    reached = np.append(-1, np.maximum.accumulate(own.end))[:-1]
    pause_s = np.where(reached.real == own.track, own.start.imag - reached.imag, np.inf)
    allowed_s = np.maximum(settings.min_duration_s, legs["mode"].isin(WAITED_FOR) * settings.max_transfer_s)
    other_purpose = (legs.purpose != legs.purpose.shift()) & legs.purpose.notna() & legs.purpose.shift().notna()
    chain = ((pause_s > allowed_s) | (other_purpose & (pause_s > 0))).cumsum()
    trips = legs.groupby(chain).agg({"subject": "first", "started_at": "min", "finished_at": "max", "purpose": "last"})
    by_weight = np.lexsort([own.duration_s, legs["mode"] != "walk"])
    return trips.assign(mode=legs["mode"].iloc[by_weight].groupby(chain).last()).reset_index(drop=True)
