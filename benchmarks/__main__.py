"""Run the benchmarks, and write the page of figures.

python -m benchmarks DATA [AREA ...] [--peers PYTHON] [--scratch DIR] [--page FILE]
"""

import argparse
import os
import platform
import sys
import tempfile
from datetime import date
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench, Table

AREAS = [
    "pipeline",
    "ingest",
    "quality",
    "stops",
    "modes",
    "pois",
    "ships",
    "survey",
    "matching",
    "detours",
    "report",
    "review",
    "nights",
]


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)


def markdown(table: Table) -> str:
    columns = list(dict.fromkeys(name for row in table.rows for name in row))
    rows = [columns, ["---"] * len(columns), *([cell(row.get(name)) for name in columns] for row in table.rows)]
    return "\n".join([f"### {table.title}", "", table.method, "", *(f"| {' | '.join(row)} |" for row in rows), ""])


def heading() -> str:
    info = Path("/proc/cpuinfo").read_text().splitlines() if Path("/proc/cpuinfo").exists() else []
    processor = next((line.split(": ")[1] for line in info if line.startswith("model name")), platform.processor())
    memory_gb = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        "# Figures\n\n"
        f"Written by `make bench DATA=...` on {date.today()}: {os.cpu_count()} cores of {processor}, "
        f"{memory_gb:.0f} GB of memory, Python {platform.python_version()}. Each peer ran beside tripmill, so "
        "trust ratios more than seconds. [Benchmarks](benchmarks.md) describes the data and the peers.\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"some of {', '.join(AREAS)}")
    parser.add_argument("--peers", type=Path, default=Path(sys.executable), help="a Python that has the peers")
    parser.add_argument("--scratch", type=Path, help="keep the projects and each area's tables here, and reuse them")
    parser.add_argument("--page", type=Path, help="write the tables of every area in the scratch folder here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.scratch or Path(temporary)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        bench = Bench(arguments.data.resolve(), scratch, arguments.peers)
        for area in arguments.areas or AREAS:
            texts = [f"## {area.capitalize()}\n"]
            for table in import_module(f"benchmarks.{area}").measure(bench):
                texts.append(markdown(table))
                print(texts[-1], flush=True)
            (scratch / f"{area}.md").write_text("\n".join(texts))
        if arguments.page:
            sections = [file.read_text() for area in AREAS if (file := scratch / f"{area}.md").exists()]
            arguments.page.write_text("\n".join([heading(), *sections]))


if __name__ == "__main__":
    main()
