"""What each stage gives on small simulated projects. `make versions` runs this, to renew outputs.json."""

import json
import tempfile
from hashlib import blake2b
from pathlib import Path

import pandas as pd

RECORD = Path(__file__).with_name("outputs.json")
DIGITS = 4  # significant ones; the last digits of a float may differ between machines
INCIDENTAL = ["stamp", "arrived_at", "reading_keys", "rules", "lineage", "cache_file", "model_version", "geometry"]


def run_projects(folder):
    from tests.projects import Sandbox
    from tripmill.simulator import make_town, simulate_people, simulate_ships, simulate_taxis

    town = make_town(seed=3, blocks=12)
    people = simulate_people(town, people=4, days=2, interval_s=15)
    fixes = {
        "people": people.fixes,
        "fleet": simulate_taxis(town, taxis=8, hours=4).fixes,
        "ships": simulate_ships(ships=4, ports=3, days=6, interval_s=600).fixes,
    }
    for profile in fixes:
        project = Sandbox(folder / profile, profile)
        project.put("gps/all.csv", fixes[profile])
        if profile != "ships":
            town.save_osm(project.folder / "roads.osm")
            project.configure(profile, "[roads]\npath = 'roads.osm'")
        if profile == "people":
            project.put("diary/all.csv", people.diary)
        project.run()
        yield project


def measure(folder):
    """For each stage: its version, and digests of the tables that it read and wrote."""
    from tripmill.flows.graph import GRAPH
    from tripmill.warehouse import TABLES, reading
    from tripmill.warehouse.connection import fetched

    tables = {name: "" for name, table in TABLES.items() if not table.is_log}
    said = dict.fromkeys(GRAPH.names, "")
    for project in run_projects(folder):
        tables["files as given"] = digest(tables.get("files as given"), (project.folder / "gps/all.csv").read_text())
        if (roads := project.folder / "roads.osm").exists():
            tables["files as given"] = digest(tables["files as given"], roads.read_text())
        with reading(project.project) as database:
            for name in TABLES.keys() & tables.keys():
                own_rows = fetched(database.connection.sql(TABLES[name].select(public=False)))
                tables[name] = digest(tables[name], rounded(own_rows))
            metrics = database.read("metrics").query("name != 'seconds'")
            checks = database.read("checks")
        for name in said:
            said[name] = digest(
                said[name], rounded(metrics[metrics.stage == name]), sorted(checks.name[checks.stage == name])
            )
    return {
        stage.name: {
            "version": stage.version,
            "read": digest(tables["files as given"], *(tables[name] for name in stage.inputs)),
            "wrote": digest(said[stage.name], *(tables[name] for name in stage.writes)),
        }
        for stage in GRAPH.stages
    }


def unannounced_changes(recorded, present):
    """The stages that give another output for the same input, under the same version."""
    return [
        name
        for name, now in present.items()
        if (then := recorded.get(name))
        and (now["version"], now["read"]) == (then["version"], then["read"])
        and now["wrote"] != then["wrote"]
    ]


def rounded(rows):
    """A frame as text, in no particular order and without what differs from one machine to the next."""
    rows = rows.drop(columns=[name for name in rows if name.endswith(tuple(INCIDENTAL))])
    times = {name: rows[name].dt.round("s") for name in rows if pd.api.types.is_datetime64_any_dtype(rows[name])}
    floats = {name: rows[name].round(6) + 0.0 for name in rows if pd.api.types.is_float_dtype(rows[name])}
    text = rows.assign(**times, **floats).to_csv(index=False, float_format=f"%.{DIGITS}g")
    return sorted(text.splitlines())


def digest(*values):
    return blake2b(json.dumps(values).encode(), digest_size=6).hexdigest()


def renew():
    with tempfile.TemporaryDirectory() as folder:
        present = measure(Path(folder))
    changed = unannounced_changes(json.loads(RECORD.read_text()), present)
    if changed:
        raise SystemExit(f"first raise the version of {', '.join(changed)}")
    lines = [f'  "{name}": {json.dumps(entry)}' for name, entry in present.items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    renew()
