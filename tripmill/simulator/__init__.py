"""A seeded town with people, taxis and ships, and the truth about them, for the demo and the tests.

    town = make_town()
    people, taxis = simulate_people(town), simulate_taxis(town)

Inside the package a position is a complex number: metres east of the town's centre, plus i times metres north.
"""

from tripmill.simulator.people import People, simulate_people
from tripmill.simulator.ships import Ships, simulate_ships
from tripmill.simulator.taxis import Taxis, simulate_taxis
from tripmill.simulator.town import Town, make_town

__all__ = ["People", "Ships", "Taxis", "Town", "make_town", "simulate_people", "simulate_ships", "simulate_taxis"]
