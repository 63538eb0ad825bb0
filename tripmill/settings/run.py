"""Settings: how and when the pipeline runs. None of them changes a result."""

from zoneinfo import available_timezones

from pydantic import Field, field_validator

from tripmill.settings.group import Group

# These were measured on the cabs of San Francisco, whose many short rides need the most memory for each fix.
_LIBRARIES_GB = 0.7  # what a run takes with no data
_DUCKDB_SHARE = 0.3  # of the rest
_BATCH_FIXES_PER_GB = 470_000  # of the same
_LEAST_WORKING_GB = 0.5


class RunSettings(Group):
    """How and when the pipeline runs. None of these changes a result."""

    threads: int | None = Field(default=None, ge=1)
    """Threads to work on; all cores if not given."""
    memory_gb: float = Field(default=2.0, ge=0.25)
    """About the most memory that a run takes. It sizes the batches, and DuckDB spills to disk beyond its share."""
    batch_fixes: int | None = Field(default=None, ge=1)
    """About how many fixes make a batch, if `memory_gb` is not to decide that. A subject is never split."""
    dask: str | None = None
    """`local`, or a scheduler's address, sends the batches to Dask workers."""
    wait_s: float = Field(default=600, ge=0)
    """How long a run waits for another run of the project to end."""
    cron: str = "0 2 * * *"
    """When `tripmill serve` starts the nightly run."""
    cron_timezone: str = "UTC"
    """The zone of `cron`."""

    @property
    def duckdb_gb(self) -> float:
        """The memory that DuckDB may use."""
        return _DUCKDB_SHARE * self._working_gb

    @property
    def fixes_per_batch(self) -> int:
        return self.batch_fixes or round(_BATCH_FIXES_PER_GB * self._working_gb)

    @property
    def _working_gb(self) -> float:
        return max(self.memory_gb - _LIBRARIES_GB, _LEAST_WORKING_GB)

    @field_validator("cron_timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        if zone != "UTC" and zone not in available_timezones():
            raise ValueError("not a time zone; use a name such as Europe/Paris")
        return zone
