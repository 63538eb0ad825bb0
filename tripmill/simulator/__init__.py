"""A seeded town with people, taxis and ships, and the truth about them, for the demo and the tests.

    town = make_town()
    people = simulate_people(town)
    taxis = simulate_taxis(town)

The speeds, shares and errors in this package are invented to look plausible. None is fitted to data.
"""

from tripmill.simulator.people import People, simulate_people
from tripmill.simulator.ships import Ships, simulate_ships
from tripmill.simulator.taxis import Taxis, simulate_taxis
from tripmill.simulator.town import Town, make_town

__all__ = ["People", "Ships", "Taxis", "Town", "make_town", "simulate_people", "simulate_ships", "simulate_taxis"]
