"""What the section on places adds for ships: calls by port and by type, and long silences."""

from dataclasses import dataclass
from typing import Any

from tripmill.report.charts import INK
from tripmill.report.scenes import Layer, MapShapes, Note, Style, arc
from tripmill.report.words import distance, duration
from tripmill.warehouse import Database

MOST_PORTS = 9
MOST_TYPES = 15
MOST_SILENCES = 10
_SILENCE = Style("Long silence", INK + "90", 1.2, dashed=True)


@dataclass(frozen=True)
class Shipping:
    """The ports and the types with the most calls, and the longest silences."""

    ports: list[dict[str, Any]]
    types: list[dict[str, Any]]
    silences: list[dict[str, Any]]

    @classmethod
    def of(cls, database: Database) -> "Shipping":
        return cls(
            ports=database.records("report/ports", most=MOST_PORTS),
            types=database.records("report/ship_types", most=MOST_TYPES),
            silences=database.records("report/silences", most=MOST_SILENCES),
        )

    def silence_layer(self) -> Layer:
        """A line from where each silence began to where it ended."""
        lines = []
        notes = []
        for silence in self.silences:
            began = (silence["origin_lon"], silence["origin_lat"])
            ended = (silence["destination_lon"], silence["destination_lat"])
            lines.append(arc(began, ended))
            detail = f"from {silence['began']} UTC · heard again {distance(silence['distance_m'])} away"
            notes.append(Note(f"{silence['subject']}, silent for {duration(silence['duration_s'])}", detail))
        return Layer("silence", "lines", MapShapes.of(lines), [_SILENCE], notes=notes)
