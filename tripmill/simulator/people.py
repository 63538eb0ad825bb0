"""People who commute, shop and keep imperfect diaries, each with a phone that sleeps and drifts indoors."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.simulator.buildings import Building, TownGuide
from tripmill.simulator.frames import Row, truth_frame
from tripmill.simulator.motion import HOUR_S, Body
from tripmill.simulator.phone import logged_fixes
from tripmill.simulator.town import Town
from tripmill.simulator.traffic import Driver, Traffic
from tripmill.simulator.traveller import WALKING_DISTANCE_M, Traveller

_COMMUTE_M = {"car": 3500, "bus": 3000, "bike": 2200, "rail": 4200, "walk": 1000}
_WORKPLACES = 3
_SHOPS = 6
_NEXT_DOOR_M = 250  # nobody visits a shop this near to home or work, since the two stops would look like one


class People(NamedTuple):
    """`fixes` (`subject, time, lat, lon, accuracy_m`) and `diary` are the inputs. The other frames are the truth.

    `diary`, `stops`, `trips` and `legs` have `subject, started_at, finished_at`. Beside those, `diary` has the reported
    legs' `mode, purpose`; `stops` has `lat, lon, purpose, is_transfer`; `trips` has `purpose, reported`; and `legs`
    has `mode, purpose, distance_m, reported`. `anchors` has `subject, kind` (home or work), `lat, lon`, and `places`
    has the shared workplaces and shops as `kind, lat, lon`.
    """

    fixes: pd.DataFrame
    diary: pd.DataFrame
    stops: pd.DataFrame
    trips: pd.DataFrame
    legs: pd.DataFrame
    anchors: pd.DataFrame
    places: pd.DataFrame


def simulate_people(
    town: Town,
    *,
    seed: int = 0,
    people: int = 10,
    days: int = 4,
    interval_s: float = 5,
    noise_m: float = 4,
    forgotten: float = 0.12,
    start: str = "2024-05-06",
) -> People:
    """People commute by car, bus, bike, rail and on foot, by turns. A share of trips is `forgotten` in the diaries."""
    rng = np.random.default_rng([seed, 1])
    start_s = town.midnight_s(start)
    driver = Driver(Traffic.of(town, start_s), rng)
    guide = TownGuide(driver.traffic)
    workplaces = [guide.choose_building(rng, "work", guide.to_station_m) for _ in range(_WORKPLACES)]
    shops = [_choose_shop(rng, guide) for _ in range(_SHOPS)]

    travellers = []
    anchors: list[Row] = []
    for number in range(people):
        mode = list(_COMMUTE_M)[number % len(_COMMUTE_M)]
        work = workplaces[number % _WORKPLACES]
        home = _choose_home(rng, guide, work, mode)
        traveller = Traveller(f"p{number + 1:02}", mode, forgotten, Body(start_s, home.point), guide, driver)
        for day in range(days):
            is_weekday = (pd.Timestamp(start).day_of_week + day) % 7 < 5
            _spend_day(traveller, town.midnight_s(start, day), home, work, shops, is_weekday=is_weekday)
        traveller.stop_at(home, town.midnight_s(start, days) - traveller.body.now_s)
        travellers.append(traveller)
        anchors += [{"subject": traveller.subject, **_kind_and_point(building)} for building in (home, work)]

    def frame(rows: list[Row]) -> pd.DataFrame:
        return truth_frame(rows, town.lat, town.lon)

    legs = frame([leg for traveller in travellers for leg in traveller.legs])
    return People(
        fixes=pd.concat([logged_fixes(traveller, interval_s, noise_m) for traveller in travellers], ignore_index=True),
        diary=_diary(legs),
        stops=frame([stop for traveller in travellers for stop in traveller.stops]),
        trips=frame([trip for traveller in travellers for trip in traveller.trips]),
        legs=legs,
        anchors=frame(anchors),
        places=frame([_kind_and_point(building) for building in workplaces + shops]),
    )


def _choose_shop(rng: np.random.Generator, guide: TownGuide) -> Building:
    """Shops may be anywhere, but are likelier near the centre."""
    from_centre_m = np.abs(guide.buildings)
    return guide.choose_building(rng, "shop", rng.random(len(from_centre_m)) * from_centre_m)


def _choose_home(rng: np.random.Generator, guide: TownGuide, work: Building, mode: str) -> Building:
    """A home at about the mode's usual distance from work. Someone who goes by rail lives near a station too."""
    misfit_m = np.abs(np.abs(guide.buildings - work.point) - _COMMUTE_M[mode])
    if mode == "rail":
        misfit_m += 3 * guide.to_station_m
    return guide.choose_building(rng, "home", misfit_m)


def _spend_day(
    traveller: Traveller, midnight_s: float, home: Building, work: Building, shops: list[Building], *, is_weekday: bool
) -> None:
    """On a weekday, go to work, perhaps out for lunch, and perhaps home by way of a shop. Otherwise go shopping."""
    rng = traveller.rng

    def leave(origin: Building, goal: Building, about_hour: float) -> None:
        leaves_s = midnight_s + rng.normal(about_hour, 0.4) * HOUR_S
        traveller.stop_at(origin, max(600, leaves_s - traveller.body.now_s))
        traveller.make_trip(origin, goal)

    def go_shopping(origin: Building, shop: Building, goal: Building, about_hour: float) -> None:
        leave(origin, shop, about_hour)
        traveller.stop_at(shop, 300 + rng.exponential(900))
        traveller.make_trip(shop, goal)

    far_shops = [shop for shop in shops if min(_apart_m(shop, home), _apart_m(shop, work)) > _NEXT_DOOR_M]
    if not is_weekday:
        if far_shops:
            go_shopping(home, far_shops[rng.integers(len(far_shops))], home, about_hour=11)
        return

    leave(home, work, about_hour=7.8)
    lunch = min(shops, key=lambda shop: _apart_m(shop, work))
    if _NEXT_DOOR_M < _apart_m(lunch, work) < WALKING_DISTANCE_M and rng.random() < 0.5:
        go_shopping(work, lunch, work, about_hour=12.3)
    if far_shops and rng.random() < 0.5:
        go_shopping(work, far_shops[rng.integers(len(far_shops))], home, about_hour=17)
    else:
        leave(work, home, about_hour=17)


def _apart_m(one: Building, other: Building) -> float:
    return abs(one.point - other.point)


def _kind_and_point(building: Building) -> Row:
    return {"kind": building.kind, "point": building.point}


def _diary(legs: pd.DataFrame) -> pd.DataFrame:
    """The legs that were remembered, to the nearest minute."""
    diary = legs.loc[legs.reported, ["subject", "started_at", "finished_at", "mode", "purpose"]]
    diary = diary.assign(started_at=diary.started_at.dt.round("min"), finished_at=diary.finished_at.dt.round("min"))
    return diary[diary.finished_at > diary.started_at].reset_index(drop=True)
