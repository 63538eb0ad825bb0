"""Reading a million fixes in each format, beside that format's bare parser.

Each step runs in a process of its own: python -m benchmarks.formats SAMPLE FILE write|bare|tripmill
"""

import json
import struct
import sys
import tempfile
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from operator import xor
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import iterparse

import fitdecode
import geopandas as gpd
import ijson
import numpy as np
import pandas as pd
import polyline
import pyais
import shapely
from fitdecode.utils import compute_crc

from benchmarks.harness import Bench, Table, command
from tripmill.readers.formats import Formats
from tripmill.readers.inbox import Inbox
from tripmill.readers.reading import Reading
from tripmill.settings.input import InputSettings

FIXES = 1_000_000
START_S = 1_715_666_400
FIT_EPOCH_S = 631_065_600
POLYLINE_POINTS = 50  # as many as a trip in the Porto set has


class Sample(NamedTuple):
    """How to write a format's file, and how to parse it with nothing but its parser."""

    write: Callable[[Path], None]
    bare: Callable[[Path], object]


def measure(bench: Bench, names: Iterable[str] = ()) -> Iterator[Table]:
    """The CPU time and memory of each format."""
    rows = []
    for name in names or SAMPLES:
        file = bench.scratch / name
        run = partial(command, sys.executable, "-m", "benchmarks.formats", name, file)
        run("write")
        ours = run("tripmill")
        cpu_s, fixes = json.loads(ours.output)
        bare_s, _ = json.loads(run("bare").output)
        figures = {"fixes": fixes, "bare s": bare_s, "tripmill s": cpu_s, "times bare": cpu_s / bare_s}
        rows.append({"file": name, "MB": file.stat().st_size / 1e6, **figures, "peak GB": ours.peak_gb})
        file.unlink()
    method = (
        "CPU seconds to read one file as the stage `ingest` does, without storing it, and the peak memory of that "
        "process. The bare parser is ElementTree, ijson, json, fitdecode, pyais, polyline, GeoPandas, or pandas with "
        "its times parsed and Shapely for WKT. It only goes through the file."
    )
    yield Table("A million fixes in each format", method, rows)


def track(count: int = FIXES) -> Iterator[dict[str, Any]]:
    """A walk with a fix each second."""
    for first in range(0, count, 10_000):
        step = np.arange(first, first + 10_000)
        lat = np.round(48 + 0.1 * np.sin(step / 9000), 7)
        lon = np.round(11 + 0.1 * np.cos(step / 7000), 7)
        times = (START_S + step).astype("datetime64[s]").astype(str)
        for second, iso, north, east in zip(step.tolist(), times.tolist(), lat.tolist(), lon.tolist(), strict=True):
            e7 = {"lat7": round(north * 1e7), "lon7": round(east * 1e7)}
            yield {"iso": iso + "Z", "local": iso, "epoch": START_S + second, "lat": north, "lon": east, **e7}


def text(head: str, row: str, tail: str = "", between: str = "\n") -> Callable[[Path], None]:
    """A writer of text with a `row` for each fix, in which `%(lat)s` and the like stand for its values."""

    def write(path: Path) -> None:
        with path.open("w") as file:
            file.write(head)
            file.writelines((between if place else "") + row % fix for place, fix in enumerate(track()))
            file.write(tail + "\n")

    return write


def write_kml_track(path: Path) -> None:
    with path.open("w") as file:
        file.write('<kml xmlns="urn:kml" xmlns:gx="urn:gx"><Placemark><gx:Track>')
        file.writelines(f"<when>{fix['iso']}</when>\n" for fix in track())
        file.writelines(f"<gx:coord>{fix['lon']} {fix['lat']} 0</gx:coord>\n" for fix in track())
        file.write("</gx:Track></Placemark></kml>")


def write_kmz(path: Path) -> None:
    document = path.with_suffix(".kml")
    placemark = "<Placemark><TimeStamp><when>%(iso)s</when></TimeStamp>"
    placemark += "<Point><coordinates>%(lon)s,%(lat)s,0</coordinates></Point></Placemark>"
    text('<kml xmlns="urn:kml"><Document>', placemark, "</Document></kml>")(document)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(document, "doc.kml")
    document.unlink()


def write_fit(path: Path) -> None:
    definition = struct.pack("<BBBHB9B", 0x40, 0, 0, 20, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85)
    semicircles = 2**31 / 180
    body = definition + b"".join(
        struct.pack(
            "<BIii", 0, fix["epoch"] - FIT_EPOCH_S, int(fix["lat"] * semicircles), int(fix["lon"] * semicircles)
        )
        for fix in track()
    )
    content = struct.pack("<BBHI4s", 12, 32, 2132, len(body), b".FIT") + body
    path.write_bytes(content + struct.pack("<H", compute_crc(content)))


def write_ais(path: Path) -> None:
    """A thousand ships at rest, since encoding is slow."""
    ships = [{"type": 1, "mmsi": 219_000_000 + ship, "lat": 55 + ship / 1e3, "lon": 11} for ship in range(1000)]
    sentences = [pyais.encode_dict(ship, sentence_type="VDM")[0] for ship in ships]
    with path.open("w") as file:
        for row in range(FIXES):
            tags = f"s:mast,c:{START_S + row // 100}"
            file.write(f"\\{tags}*{reduce(xor, tags.encode()):02X}\\{sentences[row % len(sentences)]}\n")


def write_porto(path: Path, written: Callable[[list[tuple[float, float]]], str] = json.dumps) -> None:
    with path.open("w") as file:
        file.write('"TRIP_ID","CALL_TYPE","TAXI_ID","TIMESTAMP","POLYLINE"\n')
        for trip, fixes in enumerate(zip(*[track()] * POLYLINE_POINTS, strict=True)):
            points = written([(fix["lon"], fix["lat"]) for fix in fixes])
            file.write(f'"{trip}","A","{trip % 400}","{fixes[0]["epoch"]}","{points}"\n')


def write_geoarrow(path: Path) -> None:
    step = np.arange(FIXES)
    columns = {"subject": "a", "time": pd.to_datetime(START_S + step, unit="s", utc=True)}
    points = gpd.points_from_xy(11 + step / 1e6, 48 + step / 1e6)
    gpd.GeoDataFrame(columns, geometry=points, crs=4326).to_parquet(path, geometry_encoding="geoarrow")


def exhaust(things: Iterable[object]) -> None:
    deque(things, maxlen=0)


def bare_xml(source: Path | IO[bytes]) -> None:
    for _, element in iterparse(source):
        element.clear()


def bare_kmz(path: Path) -> None:
    with zipfile.ZipFile(path) as archive, archive.open("doc.kml") as document:
        bare_xml(document)


def bare_json(prefix: str, path: Path) -> None:
    with path.open("rb") as file:
        exhaust(ijson.items(file, prefix, use_float=True))


def bare_recorder(path: Path) -> None:
    with path.open() as file:
        exhaust(json.loads(line.split("\t")[2]) for line in file)


def bare_ais(path: Path) -> None:
    for message in pyais.FileReaderStream(str(path)):
        message.tag_block.init()
        message.decode()


def bare_table(time_column: str, path: Path, time_format: str = "ISO8601") -> pd.DataFrame:
    return pd.read_csv(path, parse_dates=[time_column], date_format=time_format)


def in_json(key: str, entry: str) -> Sample:
    """A format whose entries are in the list under a key, or at the top if the key is empty."""
    head, tail, prefix = (f'{{"{key}": [', "]}", f"{key}.item") if key else ("[", "]", "item")
    return Sample(text(head, entry, tail, ",\n"), partial(bare_json, prefix))


TCX_POINT = (
    "<Trackpoint><Time>%(iso)s</Time><Position><LatitudeDegrees>%(lat)s</LatitudeDegrees>"
    "<LongitudeDegrees>%(lon)s</LongitudeDegrees></Position></Trackpoint>"
)
OWNTRACKS = '{"_type":"location","tid":"p1","tst":%(epoch)s,"lat":%(lat)s,"lon":%(lon)s,"acc":10,"batt":80}'
DANISH_HEADER = "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,SOG,IMO,Name,Ship type,Length\n"
SAMPLES = {
    "track.kml": Sample(write_kml_track, bare_xml),
    "placemarks.kmz": Sample(write_kmz, bare_kmz),
    "activity.tcx": Sample(text("<TrainingCenterDatabase>", TCX_POINT, "</TrainingCenterDatabase>"), bare_xml),
    "activity.fit": Sample(write_fit, lambda path: exhaust(fitdecode.FitReader(path, processor=None))),
    "owntracks.rec": Sample(text("", "%(iso)s\t*\t" + OWNTRACKS), bare_recorder),
    "overland.json": in_json(
        "locations",
        '{"type":"Feature","geometry":{"type":"Point","coordinates":[%(lon)s,%(lat)s]},'
        '"properties":{"timestamp":"%(iso)s","horizontal_accuracy":20,"speed":2,"device_id":"p1"}}',
    ),
    "emission.json": in_json(
        "",
        '{"user_id":{"$uuid":"01"},"metadata":{"key":"background/location","write_ts":%(epoch)s},'
        '"data":{"ts":%(epoch)s,"latitude":%(lat)s,"longitude":%(lon)s,"accuracy":15}}',
    ),
    "objects.json": in_json("", '{"user":"a","time":"%(iso)s","lat":%(lat)s,"lon":%(lon)s,"accuracy":15}'),
    "Records.json": in_json(
        "locations", '{"latitudeE7":%(lat7)s,"longitudeE7":%(lon7)s,"accuracy":9,"deviceTag":7,"timestamp":"%(iso)s"}'
    ),
    "semantic_history.json": in_json(
        "timelineObjects",
        '{"activitySegment":{"simplifiedRawPath":{"points":['
        '{"latE7":%(lat7)s,"lngE7":%(lon7)s,"accuracyMeters":9,"timestamp":"%(iso)s"}]}}}',
    ),
    "timeline_edits.json": in_json(
        "timelineEdits",
        '{"deviceId":"1","rawSignal":{"signal":{"position":'
        '{"point":{"latE7":%(lat7)s,"lngE7":%(lon7)s},"accuracyMm":9000,"timestamp":"%(iso)s"}}}}',
    ),
    "ais.nm4": Sample(write_ais, bare_ais),
    "danish.csv": Sample(
        text(DANISH_HEADER, "%(local)s,Class A,219000007,%(lat)s,%(lon)s,Moored,0.1,9123456,TERN,Cargo,120"),
        partial(bare_table, "# Timestamp"),
    ),
    "itinerum.csv": Sample(
        text("uuid,latitude,longitude,h_accuracy,timestamp,timestamp_epoch\n", "P,%(lat)s,%(lon)s,9,%(iso)s,%(epoch)s"),
        partial(bare_table, "timestamp"),
    ),
    "e7.csv": Sample(text("time,latitudeE7,longitudeE7\n", "%(iso)s,%(lat7)s,%(lon7)s"), partial(bare_table, "time")),
    "wkt.csv": Sample(
        text("user,time,geom\n", "a,%(iso)s,POINT (%(lon)s %(lat)s)"),
        lambda path: shapely.from_wkt(bare_table("time", path).geom),
    ),
    "porto.csv": Sample(write_porto, lambda path: exhaust(map(json.loads, pd.read_csv(path).POLYLINE))),
    "encoded.csv": Sample(
        partial(write_porto, written=partial(polyline.encode, geojson=True)),
        lambda path: exhaust(map(polyline.decode, pd.read_csv(path).POLYLINE)),
    ),
    "geoarrow.parquet": Sample(write_geoarrow, gpd.read_parquet),
}


def read(path: Path) -> int:
    """Read a file as the stage `ingest` does, and count its valid fixes."""
    settings = InputSettings()
    with tempfile.TemporaryDirectory() as scratch:
        sources = Inbox(path.parent, Path(scratch)).find([path.name])
        reading = Reading(sources, Formats(settings, Path(scratch), lambda: sources), settings)
        return sum(table["problem"].null_count for _, table in reading.records())


if __name__ == "__main__":
    name, file, step = sys.argv[1:]
    work = {"write": SAMPLES[name].write, "bare": SAMPLES[name].bare, "tripmill": read}[step]
    start_s = time.process_time()
    result = work(Path(file))
    print(json.dumps([time.process_time() - start_s, result if step == "tripmill" else None]))
