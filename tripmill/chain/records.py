"""The chain's first step: fixes, diary rows and the subjects' attributes."""

from tripmill.attributes import reported_attributes, subject_attributes
from tripmill.chain.given import Frames, Given, Tables
from tripmill.cleaning import clean_diary, clean_fixes


def compute(given: Given, tables: Tables) -> Frames:
    frames = clean_fixes(given.fixes, given.settings)._asdict()
    frames["subject_attributes"] = subject_attributes(reported_attributes(given.fixes), given.subjects)
    if given.diary is not None:
        frames["diary"], frames["diary_rejects"] = clean_diary(given.diary)
    return frames
