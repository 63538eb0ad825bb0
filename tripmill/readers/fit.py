"""FIT, which sports watches and bicycle computers write, and which fitdecode decodes."""

from collections.abc import Iterator
from typing import IO

import fitdecode

from tripmill.readers.chunks import Row
from tripmill.readers.layouts import Layout
from tripmill.readers.units import UNITS

_SEMICIRCLE = UNITS["lat"]["semicircles"]
LAYOUT = Layout(
    "fit", columns=("time", "lat", "lon", "accuracy_m", "speed_mps"), units=(("lat", _SEMICIRCLE), ("lon", _SEMICIRCLE))
)

_EPOCH_S = 631_065_600  # FIT counts from 1989-12-31 in UTC
_FIRST_TRUE_TIME_S = 0x10000000  # a smaller time counts from when the device was switched on


def rows(stream: IO[bytes]) -> Iterator[Row]:
    """The records that have a position."""
    frames = fitdecode.FitReader(
        stream, processor=None, check_crc=fitdecode.CrcCheck.RAISE, error_handling=fitdecode.ErrorHandling.IGNORE
    )
    count = 0
    for frame in frames:
        if frame.frame_type != fitdecode.FIT_FRAME_DATA or frame.name != "record":
            continue
        fields = {field.name: field.value for field in frame.fields}
        if fields.get("position_lat") is None:
            continue
        count += 1
        time = fields.get("timestamp")
        if time is not None and time >= _FIRST_TRUE_TIME_S:
            time += _EPOCH_S
        speed_mps = fields.get("enhanced_speed", fields.get("speed"))
        yield count, time, fields["position_lat"], fields.get("position_long"), fields.get("gps_accuracy"), speed_mps
