"""The manual's commands and examples run, its links lead somewhere, and its generated pages are current."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest

import tripmill
from tripmill.flows.cli import main, parser
from tripmill.simulator import make_town, simulate_people, simulate_ships, simulate_taxis

ROOT = Path(__file__).parents[1]
FIRST = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))]  # these make the projects that the others use
PAGES = FIRST + [page for page in sorted(ROOT.glob("docs/**/*.md")) if page not in FIRST]
TAKING_OUT = ("deliveries.md", "operations.md")  # these withdraw a file and forget someone, so they come last
BLOCK = re.compile(r"(?:[Ss]ave [^`]* as `([^`]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def what_the_examples_assume():
    """The reader's own files and frames."""
    town, sea = make_town(blocks=10), simulate_ships(ships=4)
    people, taxis = simulate_people(town, people=3, days=2, interval_s=15), simulate_taxis(town, taxis=3, hours=2)
    town.save_osm(Path("city.osm.pbf"))
    Path("inbox").mkdir()
    people.fixes.to_csv("inbox/tracks.csv", index=False)
    frames = {"fixes": people.fixes, "diary": people.diary, "last_month": taxis.fixes, "last_night": taxis.fixes}
    return frames | {"tripmill": tripmill, "ais": sea.fixes, "ports": sea.ports.rename(columns={"port": "name"})}


def follow(page, names):
    for file, language, text in BLOCK.findall(page.read_text("utf-8")):
        if "TRIP_ID" in text:
            text = text.replace("TRIP_ID", tripmill.open_table("taxis", "anomalies").query("is_detour").trip_id.iloc[0])
        if file:
            Path(file).write_text(text)
        elif language == "python":
            exec(text, dict(names))
        elif language == "toml":
            tripmill.Settings(**tomllib.loads(text))
        elif language == "sql":
            with tripmill.warehouse.reading("survey") as database:
                database.connection.execute(text)
        elif language == "sh":
            for program, *words in (shlex.split(line, comments=True) for line in text.splitlines()):
                if program == "tripmill" and words[0] == "serve":  # it never returns; test_serve.py runs it
                    parser().parse_args(words)
                elif program == "tripmill":
                    assert main(words) == 0, f"{page.name}: tripmill {shlex.join(words)}"


@pytest.mark.slow
def test_a_reader_can_follow_every_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = what_the_examples_assume()
    assert main(["demo"]) == 0
    for page in sorted(PAGES, key=lambda page: page.name in TAKING_OUT):
        follow(page, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_generated_pages_are_current():
    for file, page in runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"].items():
        assert (ROOT / "docs" / file).read_text("utf-8") == page(), "run `make docs`"
