"""The diarists stage."""

from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(version=1, reads=("fixes", "coverage", "diary"), writes=("diarist_slots",))
def diarists(work: Work) -> Result:
    """Note when each diarist's logger was on and when it moved, so that no later night need read those fixes again."""
    if not work.count("diary"):
        return Result(skipped="no diary")
    work.connection.execute(f"CREATE TEMP VIEW changed_fixes AS {work.changes('fixes')}")
    work.execute("diarists/slots", all=work.rebuild)
    return Result(rows=work.replace("diarist_slots", "fresh_slots", within="touched_days"))
