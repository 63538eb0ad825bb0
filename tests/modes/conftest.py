import pytest

from tripmill import train_modes
from tripmill.simulator import make_town, simulate_people


@pytest.fixture(scope="package")
def people():
    return simulate_people(make_town(), people=8, days=5, interval_s=10)


@pytest.fixture(scope="package")
def odd_diary(people):
    """A town whose cars the diaries call buses, which only training can find out."""
    return people.legs.replace({"mode": {"car": "bus"}})


@pytest.fixture(scope="package")
def trained(people, odd_diary):
    return train_modes(people.fixes, odd_diary)
