"""The chain's first step: fixes, diary rows, and the subjects with their attributes."""

import pandas as pd

from tripmill.attributes import reported_attributes, side_by_side, subject_attributes
from tripmill.chain.given import Frames, Given, Tables
from tripmill.cleaning import clean_diary, clean_fixes
from tripmill.warehouse import TABLES, Writer
from tripmill.warehouse.connection import connect, fetched


def compute(given: Given, tables: Tables) -> Frames:
    frames = clean_fixes(given.fixes, given.settings)._asdict()
    frames["subject_attributes"] = subject_attributes(reported_attributes(given.fixes), given.subjects)
    attributes = side_by_side(frames["subject_attributes"])
    frames["subjects"] = _subjects(frames["coverage"]).join(attributes, on="subject")
    if given.diary is not None:
        frames["diary"], frames["diary_rejects"] = clean_diary(given.diary)
    return frames


def _subjects(coverage: pd.DataFrame) -> pd.DataFrame:
    """The days summed up, by the pipeline's own step."""
    with connect() as connection:
        database = Writer(connection, run_id=0)
        database.execute("clean/subjects", coverage=coverage)
        query = database.typed_query(TABLES["subjects"], "fresh_subjects")
        return fetched(connection.sql(f"{query} ORDER BY subject"))
