"""Home and work, from where each person spends their nights and their days, by the local clock.

Home is where most nights are spent, and work is where most weekdays are. Two things upset that, and are allowed for:
a logger that lies in the office overnight, and a person who works at night.

The hours and shares below were set by judgement, from ordinary working weeks.
"""

import pandas as pd

from tripmill.pois.attendance import DailyWindow, at_own_places, attendance, days_in_window
from tripmill.pois.local_time import DAY_S, HOUR_S, is_weekday

NIGHT = DailyWindow(from_h=-2, to_h=6, least_h=1)  # it begins at 22:00 on the day before
DAYTIME = DailyWindow(from_h=8, to_h=18, least_h=3)

# A place must be attended on more than this share of the days on which the person was seen in the window.
HOME_SHARE = 0.5
WORK_SHARE = 0.3  # two days of five are enough

LONGEST_SHIFT_S = 13 * HOUR_S  # a shift of twelve hours, and the time to change over
# A place of night work is attended by day at most this often for each night. People do stay at home on some days.
MOST_DAYTIMES_PER_SHIFT = 0.1


def find_anchors(stops: pd.DataFrame, least_days: int) -> pd.DataFrame:
    """A frame like `anchors`, without its poi ids. `stops` must be in order of subject and time."""
    subject, subjects = pd.factorize(stops.subject)
    stops, places = at_own_places(stops, subject)
    daytime_rows = days_in_window(stops, DAYTIME)
    workday_rows = daytime_rows[is_weekday(daytime_rows.day.to_numpy())]
    night_rows = _main_places(days_in_window(stops, NIGHT))
    night_rows["is_after_work"] = _is_after_work(night_rows, workday_rows, stops)

    # Where most nights at a place only follow on from a day's work, the logger was left there and the person was not.
    is_logger_left = night_rows.groupby("place").is_after_work.transform("mean") > 0.5
    nights = attendance(night_rows[~is_logger_left], places)
    workdays = attendance(workday_rows, places)
    homes = _most_attended(nights, HOME_SHARE, least_days)
    workplaces = _most_attended(workdays[~workdays.index.isin(homes.index)], WORK_SHARE, least_days)
    may_be_home = workplaces.index.isin(nights.index) & ~workplaces.subject.isin(homes.subject)
    workplaces = workplaces[~may_be_home]

    daytimes = attendance(daytime_rows, places)
    daytimes["nights_off"] = night_rows[night_rows.is_attended & ~night_rows.is_after_work].groupby("place").size()
    homes, workplaces = _with_night_work(homes, workplaces, nights, daytimes, least_days)
    return pd.DataFrame({"subject": subjects}).join(_as_columns(homes, "home")).join(_as_columns(workplaces, "work"))


def _main_places(nights: pd.DataFrame) -> pd.DataFrame:
    """For each night, the row of the place at which most of it was spent, so that a late evening counts for nothing."""
    return nights.sort_values(["seconds", "place"]).drop_duplicates(["subject", "day"], keep="last")


def _is_after_work(nights: pd.DataFrame, workdays: pd.DataFrame, stops: pd.DataFrame) -> pd.Series:
    """Whether each night ends on a weekday, and lies in a stop that began as a day at work does.

    Such a stop began on a weekday that was spent at the place, after a night that was not.
    """
    arrivals = _place_days(nights.place, nights.arrival_day)
    attended = workdays[workdays.is_attended]
    came_for_the_day = arrivals.isin(_place_days(attended.place, attended.day))
    slept_there_before = arrivals.isin(_place_days(nights.place, nights.day))
    # Nothing shows that the person came from elsewhere to the place at which their record begins.
    first_stops = stops.drop_duplicates("subject")
    began_there = arrivals.isin(_place_days(first_stops.place, first_stops.start_s // DAY_S))
    is_weeknight = is_weekday(nights.day.to_numpy())
    return pd.Series(is_weeknight & came_for_the_day & ~slept_there_before & ~began_there, nights.index)


def _place_days(place: pd.Series, day: pd.Series) -> pd.Index:
    """One number for each pair of a place and a day."""
    return pd.Index(place * (1 << 32) + day.astype("int64"))


def _with_night_work(
    homes: pd.DataFrame, workplaces: pd.DataFrame, nights: pd.DataFrame, daytimes: pd.DataFrame, least_days: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The homes and workplaces, with those of night workers put right.

    A night worker's home is where they spend their days, and also their nights off. Without nights off, they cannot be
    told from someone with very long days at the office. A person who might be either gets no home and no workplace.

    All four frames are rows of `attendance`. `daytimes` also has the `nights_off` that were spent at each place.
    """
    day_places = _most_attended(daytimes, HOME_SHARE, least_days)
    day_places = day_places[~day_places.index.isin(homes.index)]
    if day_places.empty:
        return homes, workplaces
    other_nights = nights[nights.subject.isin(day_places.subject) & ~nights.index.isin(day_places.index)]
    is_shift = _could_be_night_work(other_nights, daytimes)
    shifts = other_nights[is_shift]

    def for_each_person(totals: pd.Series) -> pd.Series:
        return totals.reindex(day_places.subject, fill_value=0).set_axis(day_places.index)

    shift_count = for_each_person(shifts.groupby("subject").days.sum())
    other_count = for_each_person(other_nights[~is_shift].groupby("subject").days.sum())
    shift_s = for_each_person(shifts.groupby("subject").total_s.sum())
    might_work_nights = (shift_count >= least_days) & (shift_count > other_count) & (day_places.total_s > shift_s)
    has_nights_off = day_places.nights_off >= least_days
    has_long_days = day_places.total_s > LONGEST_SHIFT_S * day_places.days

    night_homes = day_places[might_work_nights & has_nights_off]
    night_workplaces = _most_attended(shifts[shifts.subject.isin(night_homes.subject)], WORK_SHARE, least_days)
    overruled = day_places.subject[might_work_nights & (has_nights_off | has_long_days)]
    return (
        pd.concat([homes[~homes.subject.isin(overruled)], night_homes]),
        pd.concat([workplaces[~workplaces.subject.isin(overruled)], night_workplaces]),
    )


def _could_be_night_work(nights: pd.DataFrame, daytimes: pd.DataFrame) -> pd.Series:
    """Whether each place of `nights` is attended for no longer than a shift at a time, and hardly ever by day."""
    daytime_count = daytimes.days.reindex(nights.index, fill_value=0)
    return (nights.total_s <= LONGEST_SHIFT_S * nights.days) & (daytime_count <= MOST_DAYTIMES_PER_SHIFT * nights.days)


def _most_attended(places: pd.DataFrame, least_share: float, least_days: int) -> pd.DataFrame:
    """Each subject's row of `attendance` with the most days, if those are enough. Ties go to the most time in all."""
    leading = places.sort_values(["days", "total_s", "place"]).drop_duplicates("subject", keep="last")
    return leading[(leading.days >= least_days) & (leading.days > least_share * leading.days_seen)]


def _as_columns(anchors: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The columns of `anchors` for one kind, `home` or `work`, indexed by the subject's number."""
    anchors = anchors.set_index("subject")
    confidence = anchors.days / (anchors.days_seen + 1)  # the extra day keeps a short record from looking certain
    columns = anchors[["lat", "lon"]].assign(days=anchors.days.astype("Int64"), confidence=confidence.round(3))
    return columns.add_prefix(f"{kind}_")
