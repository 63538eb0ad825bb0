"""Filling a template, and writing it as one page that needs nothing outside itself."""

import json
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
from tripmill.report import charts, phrases, words
from tripmill.report.basemap import ground_layers
from tripmill.report.scenes import UNITS_PER_DEGREE, Scene
from tripmill.settings.report import ReportSettings
from tripmill.warehouse import Database

_OWN_SCRIPTS = ("charts.js", "layers.js", "maps.js", "page.js")
_TEMPLATES = Environment(
    loader=PackageLoader("tripmill.report"),
    bytecode_cache=FileSystemBytecodeCache(),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= words.FILTERS
_TEMPLATES.filters |= {"phrase": phrases.phrase, "amount": phrases.amount, "from_json": json.loads}
_TEMPLATES.globals |= {"mode_colours": charts.MODE_COLOURS, "reasons": REASONS}


def render(template: str, **values: Any) -> str:
    """Fill a template. Every value is escaped."""
    return _TEMPLATES.get_template(template).render(values)


def write_page(
    file: Path, template: str, database: Database, settings: ReportSettings, scenes: Sequence[Scene], **values: Any
) -> Path:
    """Write a page with its scripts inside it, and the streets under its maps."""
    ground = ground_under(database, settings, scenes)
    policy = _content_security_policy(settings)
    page = render(template, scripts=_scripts(), policy=policy, ground=ground, settings=settings, **values)
    file.parent.mkdir(exist_ok=True)
    file.write_text(page, "utf-8", errors="replace")
    return file


def ground_under(database: Database, settings: ReportSettings, scenes: Sequence[Scene]) -> dict[str, Any]:
    """What lies under a page's maps, as JSON for the page."""
    layers = ground_layers(database, scenes) if scenes and not settings.tiles else []
    return {"layers": [layer.packed() for layer in layers], "tiles": settings.tiles, "unitsPerDegree": UNITS_PER_DEGREE}


@cache
def _scripts() -> list[Markup]:
    """The text of plotly.js and of our own scripts, in the order in which they must run."""
    plotly = files("plotly") / "package_data/plotly.min.js"
    own = [files("tripmill.report") / "templates" / name for name in _OWN_SCRIPTS]
    return [Markup(file.read_text("utf-8")) for file in (plotly, *own)]


def _content_security_policy(settings: ReportSettings) -> str:
    """The browser runs these scripts and no other, and fetches nothing but the tiles that were asked for."""
    script_hashes = " ".join(_hash_source(script) for script in _scripts())
    tile_server = ""
    if settings.tiles:
        address = urlsplit(settings.tiles)
        tile_server = f"{address.scheme}://{address.netloc}"
    directives = [
        "default-src 'none'",
        "base-uri 'none'",
        "form-action 'none'",
        f"script-src {script_hashes}",
        "style-src 'unsafe-inline'",
        "worker-src blob: data:",  # MapLibre starts its worker from its own text
        f"img-src data: blob: {tile_server}",
        f"connect-src blob: {tile_server}",
    ]
    return "; ".join(directives)


def _hash_source(script: str) -> str:
    """How a content security policy names one inline script."""
    digest = sha256(script.encode()).digest()
    return f"'sha256-{b64encode(digest).decode()}'"
