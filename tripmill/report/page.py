"""Filling a template, and writing it as one page that needs nothing outside itself."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from markupsafe import Markup

from tripmill.cleaning import REASONS
from tripmill.report import basemap, charts, words
from tripmill.report.scenes import UNITS_PER_DEGREE, Scene
from tripmill.settings.report import ReportSettings
from tripmill.warehouse import Database

_TEMPLATES = Environment(
    loader=PackageLoader("tripmill.report"),
    bytecode_cache=FileSystemBytecodeCache(),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= words.FILTERS
_TEMPLATES.globals |= {"mode_colours": charts.MODE_COLOURS, "reasons": REASONS}


def render(template: str, **values: Any) -> str:
    """Fill a template. Every value is escaped."""
    return _TEMPLATES.get_template(template).render(values)


def write_page(
    file: Path, template: str, database: Database, settings: ReportSettings, scenes: Sequence[Scene], **values: Any
) -> Path:
    """Write a page with its scripts inside it, and the streets under its maps."""
    has_streets = scenes and not settings.tiles and database.count("edges")
    ground = {
        "streets": basemap.streets_under(database, scenes).packed() if has_streets else None,
        "tiles": settings.tiles,
        "unitsPerDegree": UNITS_PER_DEGREE,
    }
    page = render(template, scripts=_scripts(), policy=_policy(settings), ground=ground, settings=settings, **values)
    file.parent.mkdir(exist_ok=True)
    file.write_text(page, "utf-8", errors="replace")
    return file


@cache
def _scripts() -> list[Markup]:
    own = (files("tripmill.report") / "templates" / name for name in ("charts.js", "marks.js", "maps.js", "page.js"))
    return [Markup(file.read_text("utf-8")) for file in (files("plotly") / "package_data/plotly.min.js", *own)]


def _policy(settings: ReportSettings) -> str:
    """The browser runs these scripts and no other, and fetches nothing but the tiles that were asked for."""
    digests = " ".join(f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" for script in _scripts())
    tiles = "{0.scheme}://{0.netloc}".format(urlsplit(settings.tiles)) if settings.tiles else ""
    allowed = f"script-src {digests}; style-src 'unsafe-inline'; img-src data: {tiles}"
    return f"default-src 'none'; base-uri 'none'; form-action 'none'; {allowed}"
