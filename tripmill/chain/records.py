"""The chain's first step: fixes and diary rows."""

from tripmill.chain.given import Frames, Given, Tables
from tripmill.cleaning import clean_diary, clean_fixes


def compute(given: Given, tables: Tables) -> Frames:
    frames = clean_fixes(given.fixes, given.settings)._asdict()
    if given.diary is not None:
        frames["diary"], frames["diary_rejects"] = clean_diary(given.diary)
    return frames
