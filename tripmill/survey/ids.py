"""Looking ids up among many others."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def is_among(ids: pd.Series, others: pd.Series | pd.Index) -> pd.Series:
    """`ids.isin(others)` for text. pandas converts the others one at a time, which is many times slower."""
    found = pc.is_in(_as_arrow(ids), _as_arrow(others), skip_nulls=True)
    return pd.Series(found.to_numpy(zero_copy_only=False), ids.index, bool)


def _as_arrow(ids: pd.Series | pd.Index) -> pa.Array | pa.ChunkedArray:
    return pa.array(ids.astype("str").array, pa.large_string())
