"""Settings: how and when the pipeline runs. None of them changes a result."""

from zoneinfo import available_timezones

from pydantic import Field, field_validator

from tripmill.settings.group import Group


class RunSettings(Group):
    """How and when the pipeline runs. None of these changes a result."""

    threads: int | None = Field(default=None, ge=1)
    """Threads to work on; all cores if not given."""
    batch_fixes: int = Field(default=2_000_000, ge=1)
    """About how many fixes a stage holds at once. A subject is never split."""
    memory_gb: float = Field(default=1.5, ge=0.25)
    """Memory that DuckDB may use before it spills to disk."""
    dask: str | None = None
    """`local`, or a scheduler's address, sends the batches to Dask workers."""
    wait_s: float = Field(default=600, ge=0)
    """How long a run waits for another run of the project to end."""
    cron: str = "0 2 * * *"
    """When `tripmill serve` starts the nightly run."""
    cron_timezone: str = "UTC"
    """The zone of `cron`."""

    @field_validator("cron_timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        if zone != "UTC" and zone not in available_timezones():
            raise ValueError("not a time zone; use a name such as Europe/Paris")
        return zone
