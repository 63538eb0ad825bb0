"""The lines and stops of public transport, and motorways: what the map knows about how people travel."""

from tripmill.transit.reading import read_transit
from tripmill.transit.transit import Transit, checked_transit

__all__ = ["Transit", "checked_transit", "read_transit"]
