"""Write the look-up pages for settings and tables from the source. `make docs` runs this."""

from pathlib import Path

from tripmill.project import as_toml
from tripmill.settings import Settings
from tripmill.warehouse import TABLES

SETTINGS_HEAD = """\
# Settings

<!-- Generated from tripmill/settings by `make docs`. -->

Settings stand in `DIR/tripmill.toml`, under their group's name. `tripmill run DIR --set group.name=value` changes one
for a single run, and so does the rerun form in the Prefect UI. In Python, pass
`tripmill.Settings(profile="fleet", stops={...})`.

| setting | default | meaning |
| --- | --- | --- |
| `profile` | `"people"` | `people`, `fleet` or `ships`: a set of defaults. |
| `preset` | `"default"` | `published` runs each paper's method as printed. |

A value that you give wins over the preset's, which wins over the profile's. Defaults are those of `people`, with the
others beside them where they differ.
"""

TABLES_HEAD = """\
# Tables

<!-- Generated from sql/schema by `make docs`. -->

Each table is a view in `DIR/warehouse.duckdb` of the newest published run. Times are UTC instants, positions WGS 84
degrees, and geometry is WKB in longitude and latitude. Other units stand in the column's name. A column marked `?` may
be null.
"""


def settings_page() -> str:
    default = Settings().model_dump(mode="json")
    variants = {"fleet": {"profile": "fleet"}, "ships": {"profile": "ships"}, "published": {"preset": "published"}}
    others = {label: Settings.model_validate(given).model_dump(mode="json") for label, given in variants.items()}
    lines = [SETTINGS_HEAD]
    for name, group in Settings.groups().items():
        lines += [f"## {name}", "", _cell(group.__doc__), "", "| setting | default | meaning |", "| --- | --- | --- |"]
        for key, field in group.model_fields.items():
            own = default[name][key]
            differing = [
                f"{label} {_value(all_[name][key])}" for label, all_ in others.items() if all_[name][key] != own
            ]
            lines.append(f"| `{key}` | {'; '.join([_value(own), *differing])} | {_cell(field.description)} |")
        lines.append("")
    return "\n".join(lines)


def tables_page() -> str:
    lines = [TABLES_HEAD, " · ".join(f"[{name}](#{name})" for name in TABLES), ""]
    for table in TABLES.values():
        lines += [f"## {table.name}", "", table.meaning, "", "| column | type | meaning |", "| --- | --- | --- |"]
        for column in table.public_columns:
            optional = "" if column.required and column in table.columns else "?"
            lines.append(f"| `{column.name}` | {column.type.lower()}{optional} | {_cell(column.meaning)} |")
        lines.append("")
    return "\n".join(lines)


def _value(value: object) -> str:
    return "none" if value is None else f"`{as_toml(value)}`"


def _cell(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


PAGES = {"settings.md": settings_page, "tables.md": tables_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        Path(__file__).with_name(file).write_text(page(), "utf-8")
