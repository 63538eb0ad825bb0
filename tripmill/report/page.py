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

from jinja2 import ChoiceLoader, Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from markupsafe import Markup

from tripmill.cleaning import REASONS
from tripmill.report import charts, phrases, words
from tripmill.report.basemap import PAPER, SEA, ground_layers
from tripmill.report.scenes import UNITS_PER_DEGREE, Scene
from tripmill.settings.report import ReportSettings
from tripmill.warehouse import Database

_OWN_SCRIPTS = ("charts.js", "layers.js", "maps.js", "page.js")
_LOADER = ChoiceLoader([PackageLoader("tripmill.report"), PackageLoader("tripmill.review")])
_TEMPLATES = Environment(
    loader=_LOADER,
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
    """Write a page with its scripts inside it, and the ground under its maps."""
    texts = [Markup(text) for text in scripts().values()]
    policy = content_security_policy(settings, scripts=" ".join(map(_hash_source, texts)), forms="'none'")
    ground = ground_under(database, settings, scenes)
    page = render(template, scripts=texts, policy=policy, ground=ground, settings=settings, **values)
    file.parent.mkdir(exist_ok=True)
    file.write_text(page, "utf-8", errors="replace")
    return file


def ground_under(database: Database, settings: ReportSettings, scenes: Sequence[Scene]) -> dict[str, Any]:
    """What lies under a page's maps, as JSON for the page."""
    layers = ground_layers(database, scenes) if scenes and not settings.tiles else []
    return {
        "colour": SEA if scenes and not settings.tiles and database.count("coast") else PAPER,
        "layers": [layer.packed() for layer in layers],
        "tiles": settings.tiles,
        "unitsPerDegree": UNITS_PER_DEGREE,
    }


@cache
def scripts() -> dict[str, str]:
    """The text of plotly.js and of our own scripts by name, in the order in which they must run."""
    plotly = (files("plotly") / "package_data/plotly.min.js").read_text("utf-8")
    return {"plotly.js": plotly} | {name: template_text(name) for name in _OWN_SCRIPTS}


def template_text(name: str) -> str:
    """A file among the templates, as it stands."""
    text, _, _ = _LOADER.get_source(_TEMPLATES, name)
    return text


def content_security_policy(settings: ReportSettings, *, scripts: str, forms: str) -> str:
    """The browser runs these scripts and no other, and fetches nothing but the tiles that were asked for."""
    tile_server = ""
    if settings.tiles:
        address = urlsplit(settings.tiles)
        tile_server = f"{address.scheme}://{address.netloc}"
    directives = [
        "default-src 'none'",
        "base-uri 'none'",
        f"form-action {forms}",
        f"script-src {scripts}",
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
