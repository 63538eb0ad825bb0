"""The form of a table for release, made by applying its rule. A table or column that has no rule is refused."""

from dataclasses import replace

from tripmill.errors import UsageError
from tripmill.exports.pseudonyms import padded_keys
from tripmill.exports.release_rules import REFUSALS, RELEASE_RULES, ReleaseRule, shown_if
from tripmill.exports.release_steps import run_steps
from tripmill.exports.selection import Selection
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.project import Project
from tripmill.warehouse import Database, Table


def release_rule(table: Table) -> ReleaseRule:
    """The table's rule, which must say what becomes of every one of its columns."""
    if table.name not in RELEASE_RULES:
        releasable = ", ".join(sorted(RELEASE_RULES))
        reason = f", since {REFUSALS[table.name]}" if table.name in REFUSALS else ""
        raise UsageError(f"{table.name} has no form that is safe for release{reason}; these have: {releasable}")
    rule = RELEASE_RULES[table.name]
    ruled = {*_released_values(rule), *rule.withheld}
    unruled = [name for name in table.names if name not in ruled]
    if unruled:
        raise UsageError(f"{table.name} cannot be released: it is not known whether {', '.join(unruled)} is safe")
    return rule


def select_release(database: Database, table: Table, rule: ReleaseRule, project: Project) -> Selection:
    """The table with pseudonyms, coarse places and times, and nothing that too few subjects share."""
    settings = project.settings().export
    database.execute(
        "exports/functions",
        **padded_keys(project),
        cell_degrees=settings.cell_m / METRES_PER_DEGREE,
        min_subjects=settings.min_subjects,
        time_step_s=settings.time_step_s,
    )
    run_steps(database, rule.steps)

    values = _released_values(rule)
    columns = tuple(replace(column, required=False) for column in table.columns if column.name in values)
    selected = ", ".join(f'CAST({values[column.name]} AS {column.type}) AS "{column.name}"' for column in columns)
    query = f"SELECT {selected} FROM {table.name} AS own {rule.join}"
    return Selection(database, replace(table, columns=columns), query)


def _released_values(rule: ReleaseRule) -> dict[str, str]:
    """The SQL for each column that the rule releases."""
    values = {name: f'own."{name}"' for name in rule.kept}
    values |= {name: f'pseudonym(own."{name}")' for name in rule.pseudonyms}
    values |= {name: f'coarse_time(own."{name}")' for name in rule.times}
    for prefix in rule.positions:
        lat = f"own.{prefix}lat"
        lon = f"own.{prefix}lon"
        is_shown = f"position_is_shown(own.subject, {lat}, {lon})"
        values[f"{prefix}lat"] = shown_if(is_shown, f"cell_lat({lat})")
        values[f"{prefix}lon"] = shown_if(is_shown, f"cell_lon({lat}, {lon})")
    return values | dict(rule.computed)
