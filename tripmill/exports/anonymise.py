"""The form of a table for release. Only tables and columns that have a rule here can be released."""

import os
import secrets
from dataclasses import replace
from pathlib import Path

from tripmill.errors import TripmillError, UsageError
from tripmill.exports.selection import Selection
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.project import Project

SECRET_FILE = "anonymise.key"
SECRET_BYTES = 64  # one block of SHA-256, which is the length that HMAC pads its key to

RELEASED_ROWS = {
    **dict.fromkeys(["stops", "trips", "legs", "days", "anchors", "calls", "voyages", "edges"], "true"),
    **dict.fromkeys(["pois", "flows"], "many(subjects)"),
    "road_costs": "many(samples) AND well_used(edge_id)",
    "trip_rates": "many(people)",
    "mode_shares": "many(sample)",
    "mode_confusion": "many(legs)",
}
"""The tables that can be released, and which of their rows. The functions are in `sql/exports/anonymise.sql`."""

_KEPT, _WITHHELD = "{name}", ""
_COLUMNS_BY_RULE = {
    _KEPT: """
        status is_transfer is_added occupied is_long_distance mode main_mode inferred_mode confidence
        home_confidence work_confidence name subjects visits rank importance stops trips day_type period
        edge_id way_id road_class length_m speed_mps wrong_way restricted travel_time_s cost samples edge_samples
        day inferred_status is_valid weight long_distance_trips scope measure per_day low high people days basis
        share sample diary_mode legs""",
    "pseudonym({name})": "subject stop_id trip_id leg_id call_id voyage_id origin_stop_id destination_stop_id",
    "place({name})": "poi_id origin_poi_id destination_poi_id origin destination",
    "coarse_time({name})": "started_at finished_at",
    "round({name}, -2)": "distance_m median_distance_m",
    "round({name} / 60) * 60": "duration_s median_duration_s typical_stay_s stopped_s travelling_s untracked_s",
    "if({crowded}, coarse_lat({end}lat), NULL)": "lat origin_lat destination_lat home_lat work_lat",
    "if({crowded}, coarse_lon({end}lat, {end}lon), NULL)": "lon origin_lon destination_lon home_lon work_lon",
    "if({name} = 0 OR many({name}), {name}, NULL)": "pick_ups drop_offs",
    _WITHHELD: """
        trip purpose diary_purpose radius_m observed_s evidence geometry home_poi_id work_poi_id home_days work_days""",
}
_RULES = {name: rule for rule, names in _COLUMNS_BY_RULE.items() for name in names.split()}
_OWN_RULES = {"edges": {"geometry": _KEPT}}  # the map owes nothing to the tracks


def anonymised(whole: Selection, project: Project) -> Selection:
    """The selection with pseudonyms, coarse places and times, and nothing that few subjects share."""
    table, settings = whole.table, project.settings().export
    if table.name not in RELEASED_ROWS:
        raise UsageError(
            f"{table.name} has no form that is safe for release; these have: {', '.join(sorted(RELEASED_ROWS))}"
        )
    rules = _RULES | _OWN_RULES.get(table.name, {})
    if unknown := [name for name in table.names if name not in rules]:
        raise UsageError(f"{table.name} cannot be released: it is not known whether {', '.join(unknown)} is safe")
    secret = _secret(project.folder / SECRET_FILE)
    whole.database.execute(
        "exports/anonymise",
        inner_key=bytes(byte ^ 0x36 for byte in secret),
        outer_key=bytes(byte ^ 0x5C for byte in secret),
        cell_degrees=settings.cell_m / METRES_PER_DEGREE,
        min_subjects=settings.min_subjects,
        time_step_s=settings.time_step_s,
    )
    values = {name: _applied(rule, name, "subject" in table) for name in table.names if (rule := rules[name])}
    listed = ", ".join(f'{value} AS "{name}"' for name, value in values.items())
    released = replace(table, columns=tuple(replace(c, required=False) for c in table.columns if c.name in values))
    return Selection(
        whole.database, released, f"SELECT {listed} FROM {table.name} AS own WHERE {RELEASED_ROWS[table.name]}"
    )


def _applied(rule: str, name: str, has_subjects: bool) -> str:
    """A subject's position is shown only in a cell where the same column has enough others."""
    end = f"own.{name.removesuffix('lat').removesuffix('lon')}"
    crowded = f"in_crowd(own.subject, {end}lat, {end}lon)" if has_subjects else "true"
    return rule.format(name=f'own."{name}"', end=end, crowded=crowded)


def _secret(path: Path) -> bytes:
    """The project's secret, which is made on first use, for its owner's eyes only."""
    try:
        if not path.exists():
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(secrets.token_bytes(SECRET_BYTES))
        secret = path.read_bytes()
    except OSError as error:
        raise TripmillError(f"the secret for pseudonyms, {path}, cannot be used: {error.strerror}") from error
    if len(secret) != SECRET_BYTES:
        raise TripmillError(f"{path} is damaged; restore it, or delete it to get new pseudonyms")
    return secret
