"""The tables that can be released: who stands behind each one's figures, and what becomes of each of its columns.

To release a new column, name it in its table's rule. To release a new table, add a rule. If no step in
`release_steps.py` yet counts the subjects behind its figures, add one there.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReleaseRule:
    """The released form of one table. In its SQL the table is called `own`, and the steps' macros are at hand."""

    steps: tuple[str, ...] = ()
    """The steps that find out what this table may show."""
    join: str = ""
    """A join that keeps only the released rows, and may bring in figures that a step has counted anew."""
    kept: tuple[str, ...] = ()
    """The columns that are released as they are."""
    pseudonyms: tuple[str, ...] = ()
    """The ids that become keyed pseudonyms."""
    times: tuple[str, ...] = ()
    """The times that are rounded down."""
    positions: tuple[str, ...] = ()
    """The prefix of each `lat` and `lon` pair at which the row's subject was. Such a position becomes the middle of
    its cell, or is hidden. It is hidden in all tables or in none, as `hide_positions.sql` decides."""
    computed: Mapping[str, str] = field(default_factory=dict)
    """The SQL that gives each other released column."""
    withheld: tuple[str, ...] = ()
    """The columns that are left out."""


def shown_if(condition: str, value: str) -> str:
    """The SQL for a value that is empty unless a condition holds."""
    return f"if({condition}, {value}, NULL)"


_TRIP_LENGTH = shown_if("length_is_shown(own.trip_id)", "coarse_length(own.distance_m)")
_LEG_MODE_IS_SHOWN = "mode_is_shown(own.trip_id, own.mode)"


def _trip_mode(column: str) -> str:
    return shown_if(f"mode_is_shown(own.trip_id, own.{column})", f"own.{column}")


def _visited_poi(column: str) -> str:
    return shown_if(f"visit_is_shown(own.subject, own.{column})", f"pseudonym(own.{column})")


def _visited_name(column: str, poi_column: str) -> str:
    return shown_if(f"visit_is_shown(own.subject, own.{poi_column})", f"own.{column}")


# A row of these tables is one subject's record. Each place, mode and weight in it is one that enough subjects share.
RECORDS = {
    "stops": ReleaseRule(
        steps=("positions",),
        kept=("is_transfer", "status", "is_added", "kind"),
        pseudonyms=("subject", "stop_id"),
        times=("started_at", "finished_at"),
        positions=("",),
        withheld=("radius_m", "observed_s", "purpose", "diary_purpose", "purpose_source", "name"),
    ),
    "trips": ReleaseRule(
        steps=("positions", "modes", "lengths"),
        join="SEMI JOIN shown_trips USING (trip_id)",
        kept=("status", "occupied", "is_long_distance", "is_added"),
        pseudonyms=("subject", "trip_id", "origin_stop_id", "destination_stop_id"),
        times=("started_at", "finished_at"),
        positions=("origin_", "destination_"),
        computed={
            "distance_m": _TRIP_LENGTH,
            "main_mode": _trip_mode("main_mode"),
        },
        withheld=("observed_s", "trip"),
    ),
    "legs": ReleaseRule(
        steps=("modes", "lengths"),
        join="SEMI JOIN shown_trips USING (trip_id)",
        pseudonyms=("subject", "trip_id", "leg_id"),
        times=("started_at", "finished_at"),
        computed={
            "distance_m": _TRIP_LENGTH,
            "mode": shown_if(_LEG_MODE_IS_SHOWN, "own.mode"),
            "inferred_mode": shown_if(
                f"{_LEG_MODE_IS_SHOWN} AND mode_is_shown(own.trip_id, own.inferred_mode)", "own.inferred_mode"
            ),
            "confidence": shown_if(_LEG_MODE_IS_SHOWN, "own.confidence"),
        },
        withheld=("submode", "line"),
    ),
    # The positions are in `trips`. A purpose, a zone or a tour would say which place is home, even a hidden one.
    "survey_trips": ReleaseRule(
        steps=("survey_trips", "modes", "lengths"),
        join="JOIN trip_figures AS figures USING (trip_id)",
        kept=("day", "day_type", "scope", "status", "legs"),
        pseudonyms=("subject", "trip_id"),
        times=("started_at", "finished_at"),
        computed={
            "trip_number": "figures.trip_number",
            "weight": "figures.weight",
            "local_start": shown_if("figures.shows_local_times", "coarse_local_time(own.started_at, own.local_start)"),
            "local_finish": shown_if(
                "figures.shows_local_times", "coarse_local_time(own.finished_at, own.local_finish)"
            ),
            "distance_m": _TRIP_LENGTH,
            "main_mode": _trip_mode("main_mode"),
            "access_mode": _trip_mode("access_mode"),
            "egress_mode": _trip_mode("egress_mode"),
        },
        withheld=(
            *("hour", "period", "duration_s", "co2_g", "tour_id", "origin_zone", "destination_zone"),
            *("origin_purpose", "origin_purpose_source", "destination_purpose", "destination_purpose_source"),
            *("origin_lat", "origin_lon", "destination_lat", "destination_lon"),
        ),
    ),
    "days": ReleaseRule(
        steps=("days",),
        join="JOIN day_figures AS figures USING (subject, day)",
        kept=("day", "trips", "status", "inferred_status", "is_valid"),
        pseudonyms=("subject",),
        computed={
            "started_at": shown_if("figures.shows_start", "coarse_time(own.started_at)"),
            "finished_at": shown_if("figures.shows_finish", "coarse_time(own.finished_at)"),
            "stopped_s": shown_if("figures.shows_durations", "coarse_duration(own.stopped_s)"),
            "travelling_s": shown_if("figures.shows_durations", "coarse_duration(own.travelling_s)"),
            "untracked_s": shown_if("figures.shows_durations", "coarse_duration(own.untracked_s)"),
            "long_distance_trips": shown_if("NOT getvariable('hides_long_distance')", "own.long_distance_trips"),
            "weight": "figures.weight",
        },
        withheld=("observed_s", "doubt", "doubt_reasons"),
    ),
    "anchors": ReleaseRule(
        steps=("positions",),
        kept=("home_confidence", "work_confidence"),
        pseudonyms=("subject",),
        positions=("home_", "work_"),
        withheld=("home_poi_id", "home_days", "work_poi_id", "work_days"),
    ),
    # A rare type would say which ship it is.
    "calls": ReleaseRule(
        steps=("pois",),
        kept=("stops", "status"),
        pseudonyms=("subject", "call_id"),
        times=("started_at", "finished_at"),
        computed={
            "poi_id": _visited_poi("poi_id"),
            "port_name": _visited_name("port_name", "poi_id"),
            **{name: f"coarse_duration(own.{name})" for name in ("duration_s", "wait_s", "berth_s", "anchor_s")},
        },
        withheld=("ship_type",),
    ),
    "voyages": ReleaseRule(
        steps=("pois", "lengths"),
        kept=("trips", "status"),
        pseudonyms=("subject", "voyage_id"),
        times=("started_at", "finished_at"),
        computed={
            "origin_poi_id": _visited_poi("origin_poi_id"),
            "destination_poi_id": _visited_poi("destination_poi_id"),
            "origin_name": _visited_name("origin_name", "origin_poi_id"),
            "destination_name": _visited_name("destination_name", "destination_poi_id"),
            "distance_m": shown_if(
                "own.voyage_id NOT IN (FROM voyages_with_hidden_lengths)", "coarse_length(own.distance_m)"
            ),
        },
        withheld=("duration_s", "ship_type"),
    ),
}

# A row of these tables sums up many subjects. Enough of them stand behind each figure.
TOTALS = {
    # Behind a poi stand its visitors, and behind each count or median those with a visit of that kind.
    # The evidence may be nearly all one subject's, and the outline is an exact place.
    "pois": ReleaseRule(
        steps=("poi_figures",),
        join="JOIN poi_figures AS figures USING (poi_id)",
        kept=("importance", "kind"),
        pseudonyms=("poi_id",),
        computed={
            "name": shown_if("NOT figures.is_a_home", "own.name"),
            "lat": "cell_lat(own.lat)",
            "lon": "cell_lon(own.lat, own.lon)",
            "subjects": "figures.subjects",
            "visits": "figures.visits",
            "pick_ups": "figures.pick_ups",
            "drop_offs": "figures.drop_offs",
            "typical_stay_s": "figures.typical_stay_s",
            "rank": "figures.rank",
            "port_id": shown_if("own.port_id IN (SELECT poi_id FROM poi_figures)", "pseudonym(own.port_id)"),
        },
        withheld=("evidence", "geometry"),
    ),
    # Behind a flow stand the subjects who made its trips.
    "flows": ReleaseRule(
        steps=("flows",),
        join="""JOIN shown_flows AS shown
            ON (shown.origin, shown.destination, shown.day_type, shown.period, shown.mode, shown.ship_type)
            IS NOT DISTINCT FROM (own.origin, own.destination, own.day_type, own.period, own.mode, own.ship_type)""",
        kept=("day_type", "period", "mode", "ship_type", "trips", "subjects"),
        computed={
            "origin": "end_of_flow(own.origin)",
            "destination": "end_of_flow(own.destination)",
            "origin_name": shown_if("end_of_flow(own.origin) IS NOT NULL", "own.origin_name"),
            "destination_name": shown_if("end_of_flow(own.destination) IS NOT NULL", "own.destination_name"),
            "trips_per_day": "three_digits(shown.trips_per_day)",
            "median_duration_s": shown_if("shown.shows_medians", "coarse_duration(own.median_duration_s)"),
            "median_distance_m": shown_if("shown.shows_medians", "coarse_length(own.median_distance_m)"),
        },
        withheld=("trips_per_day_of_type",),
    ),
    # Behind a cost stand the subjects whose traversals of that edge, in that mode and period, it was learned from.
    "road_costs": ReleaseRule(
        steps=("road_costs",),
        join="JOIN shown_costs AS shown ON (shown.edge_id, shown.period) = (own.edge_id, own.period) "
        "AND shown.mode IS NOT DISTINCT FROM own.mode",
        kept=("edge_id", "mode", "period", "travel_time_s", "speed_mps", "cost", "samples"),
        computed={"edge_samples": "shown.edge_samples"},
    ),
    # Behind a road's speeds stand the vehicles that passed along it in that direction and hour.
    "road_speeds": ReleaseRule(
        join="""SEMI JOIN (FROM road_speeds WHERE are_enough(vehicles)) USING (name, direction, hour_of_week)""",
        kept=("name", "direction", "hour_of_week", "passages", "vehicles"),
        computed={name: f"round(own.{name}, 1)" for name in ("p15_mps", "p50_mps", "p85_mps")},
    ),
    # Behind a rate stand the people with a counted trip of that scope; those who made none do not count.
    # Rates and shares are rounded, since exact ones could be solved for a hidden weight or length.
    "trip_rates": ReleaseRule(
        steps=("scopes",),
        join="SEMI JOIN shown_scopes USING (scope)",
        kept=("scope", "measure", "people", "days"),
        computed={name: f"three_digits(own.{name})" for name in ("per_day", "low", "high")},
    ),
    # Behind a share stand the people with a counted trip or leg by that mode. So too behind 1 less the released ones.
    "mode_shares": ReleaseRule(
        steps=("modes",),
        join="SEMI JOIN shown_shares USING (scope, mode)",
        kept=("scope", "basis", "mode", "sample"),
        computed={name: f"three_digits(own.{name})" for name in ("share", "low", "high")},
    ),
    # Behind an hour stand the people who set out in it. So too behind the trip rate less the released hours.
    "time_of_day": ReleaseRule(
        steps=("time_of_day",),
        join="SEMI JOIN shown_hours USING (scope, hour)",
        kept=("scope", "hour", "sample"),
        computed={name: f"three_digits(own.{name})" for name in ("per_day", "low", "high")},
    ),
    # Behind a count stand the diarists who reported its legs.
    "mode_confusion": ReleaseRule(
        steps=("mode_confusion",),
        join="SEMI JOIN shown_confusions USING (diary_mode, inferred_mode)",
        kept=("diary_mode", "inferred_mode", "legs"),
    ),
}

# The road map owes nothing to the tracks.
MAPS = {
    "transit_lines": ReleaseRule(kept=("mode", "name", "geometry")),
    "transit_stops": ReleaseRule(kept=("mode", "name", "lat", "lon")),
    "features": ReleaseRule(kept=("name", "kind", "purpose", "geometry")),
    "edges": ReleaseRule(
        kept=(
            *("edge_id", "way_id", "name", "road_class", "length_m", "speed_mps"),
            *("wrong_way", "restricted", "modes", "geometry"),
        ),
    ),
}

RELEASE_RULES = RECORDS | TOTALS | MAPS

_BY_GROUP = "one group could be subtracted from another, or from the total, to leave a few people"
_FEW_CALLS = "many of its figures rest on one ship; sum up the released `calls` instead"
REFUSALS = {
    "trip_rates_by_group": _BY_GROUP,
    "mode_shares_by_group": _BY_GROUP,
    "time_of_day_by_group": _BY_GROUP,
    "tracked_flows": "it could be subtracted from `flows`, to leave a few people's trips",
    "tours": "a tour says which stops are at home, even where the home is hidden",
    "port_days": _FEW_CALLS,
    "port_times": _FEW_CALLS,
    "silences": "a silence gives two exact positions of one ship",
    "mobility": "a person's distances would narrow down their hidden places",
}
"""Why some tables that one might expect to release have no rule."""
