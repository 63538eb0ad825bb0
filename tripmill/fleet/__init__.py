"""A fleet's everyday figures.

| tables | files |
|---|---|
| `vehicle_rates`, `driver_rates` | `rates` |
| `vehicle_days`, `fleet_hours` | `hours`, `days` |
| `road_passages`, `road_speeds` | `speeds` |
"""

from tripmill.fleet.days import tabulate_fleet
from tripmill.fleet.rates import rate_drivers, rate_vehicles
from tripmill.fleet.speeds import measure_speeds

__all__ = ["measure_speeds", "rate_drivers", "rate_vehicles", "tabulate_fleet"]
