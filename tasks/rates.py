"""The rates stage."""

from tripmill.fleet import rate_drivers, rate_vehicles
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(version=1, reads=("anomalies", "verdicts"), writes=("vehicle_rates", "driver_rates"))
def rates(work: Work) -> Result:
    """Rate the vehicles and the drivers by their cases, as the verdicts leave them."""
    trips = work.query("rates/trips")
    if trips.empty:
        return Result(skipped="no trips were judged")
    rows = work.replace("vehicle_rates", rate_vehicles(trips))
    return Result(rows=rows, figures={"drivers": work.replace("driver_rates", rate_drivers(trips))})
