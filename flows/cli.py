"""The `tripmill` command: its arguments, and its errors in plain words. `commands` does the work."""

import argparse
import io
import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from tripmill.errors import TripmillError, UsageError


def parser() -> argparse.ArgumentParser:
    """Nothing heavy is imported to build this, so that `--help` is quick."""
    top = argparse.ArgumentParser(
        prog="tripmill",
        description="Turn raw GPS and travel diaries into stops, trips, modes, places, routes and detour alerts.",
        epilog="Exit status: 0 all well, 1 the run failed or a file is in quarantine, 2 wrong usage.",
    )
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, purpose: str, default: Path | None = None) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=purpose, description=purpose)
        own.add_argument("folder", metavar="DIR", type=Path, nargs="?" if default else None, default=default)
        return own

    command("demo", "simulate a small town, run it, and score the results", Path("tripmill-demo"))

    init = command("init", "make a project, and show how its files are read")
    init.add_argument("--profile", required=True, choices=["people", "fleet", "ships"])
    init.add_argument("--gps", required=True, action="append", metavar="PATH", help="a file, folder, glob or zip")
    init.add_argument("--diary", action="append", metavar="PATH", help="travel diaries, likewise")
    init.add_argument("--roads", metavar="PATH", help="an OSM, GraphML or line-layer file")
    init.add_argument("--transit", action="extend", nargs="+", metavar="PATH", help="GTFS, OSM, or lines and stops")
    init.add_argument("--subjects", metavar="PATH", help="a person file, or a register of vehicles or ships")
    init.add_argument("--timezone", metavar="ZONE", help="the zone of times that carry none, such as Asia/Shanghai")
    init.add_argument("--columns", metavar="NAME,NAME,...", help="the columns of a file with no header; - skips one")

    run = command("run", "bring the warehouse up to date, and write a report")
    run.add_argument(
        "--set", dest="changes", action="append", default=[], metavar="KEY=VALUE", help="for this run only"
    )
    run.add_argument("--from", dest="start", metavar="STAGE", help="recompute this stage and all after it")
    run.add_argument("--retrain", action="store_true", help="refit every model")

    export = command("export", "write a table to a file")
    export.add_argument("table", metavar="TABLE", help="a table, or `codebook`")
    export.add_argument("file", metavar="FILE", type=Path, help=".parquet, .csv, .xlsx, .gpkg or .geojson")
    export.add_argument("--run", type=int, metavar="N", help="as it stood after that run")
    export.add_argument("--anonymise", action="store_true", help="pseudonyms, coarse places and no small counts")
    export.add_argument("--where", metavar="SQL", help="only the rows that meet this condition")
    export.add_argument("--matrix", action="store_true", help="flows as a square of origins and destinations")
    export.add_argument("--cells", metavar="COLUMN", help="the column of flows that the matrix sums")

    show = command("show", "write a page with the map of one subject's day, or of one trip")
    show.add_argument("--subject")
    show.add_argument("--day", metavar="YYYY-MM-DD")
    show.add_argument("--trip", metavar="ID")

    command("runs", "list the runs")
    diff = command("diff", "show what changed between two runs")
    diff.add_argument("before", metavar="RUN", type=int)
    diff.add_argument("after", metavar="RUN", type=int)
    command("tune", "search the papers' thresholds against the diaries")

    serve = command("serve", "run every night, and offer the Prefect UI and the review pages on this machine")
    serve.add_argument("--port", type=int, default=4200)

    withdraw = command("withdraw", "take out the records of a file that was a mistake")
    withdraw.add_argument("file", metavar="FILE", help="a file, archive or folder, whether or not it is still there")
    withdraw.add_argument("--revision", type=int, metavar="N", help="only that version of the file")
    withdraw.add_argument("--yes", action="store_true", help="do not ask")

    forget = command("forget", "erase a subject from the warehouse, its history and the reports")
    forget.add_argument("subject", metavar="SUBJECT")
    forget.add_argument("--yes", action="store_true", help="do not ask")

    prune = command("prune", "drop old runs, and the rows that only they need")
    prune.add_argument("--keep", type=int, default=30, metavar="N", help="published runs to keep (default: 30)")
    return top


def main(words: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    arguments = vars(parser().parse_args(words))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # users' words must print under any locale, as cron's
    progress = logging.StreamHandler()
    log = logging.getLogger("tripmill")
    log.addHandler(progress)
    log.setLevel(logging.INFO)
    try:
        command = getattr(import_module("tripmill.flows.commands"), arguments.pop("command"))
        return int(command(**arguments) or 0)
    except (TripmillError, OSError) as error:
        print(f"tripmill: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        print("tripmill: interrupted; the warehouse is as the last finished run left it", file=sys.stderr)
        return 130
    finally:
        log.removeHandler(progress)
