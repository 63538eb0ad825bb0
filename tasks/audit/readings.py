"""The warning about files that are gone, and so cannot be read again under new settings."""

import pandas as pd

from tripmill.quality.checks import Check, Concern
from tripmill.tasks.records import changed_settings
from tripmill.tasks.work import Work

READ_ALIKE = Concern(
    name="read_alike",
    description="Every file was read with the present time zone, date order and coordinate system.",
    table_name="files",
    title="Files that are gone were read with other settings",
    advice="Their records count as they were read then. If that was wrong, put the files back to have them read again, "
    "or take them out with `tripmill withdraw`.",
)


def read_alike_check(work: Work) -> Check:
    """Name the deliveries that still have records, and whose values rest on a setting that has changed."""
    gone = work.records("audit/gone_deliveries")
    changed = {row["delivery_id"]: changed_settings(row["settings_used"], work.settings.input) for row in gone}
    suspects = pd.DataFrame(
        {"delivery_id": [delivery_id for delivery_id in changed if changed[delivery_id]]}, dtype="int64"
    )
    culprits = []
    for row in work.records("audit/with_records", suspects=suspects):
        then = " and ".join(f"`input.{name}` as {value}" for name, value in changed[row["delivery_id"]].items())
        culprits.append((row["file"], f"Revision {row['revision']} was read with {then}. {READ_ALIKE.advice}"))
    return READ_ALIKE.check(pd.DataFrame(culprits, columns=["file", "advice"]))
