"""Recognising columns by their usual names, in any case, in English and Chinese."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from tripmill.readers.sources import Role
from tripmill.readers.units import SPEED_COLUMNS, UNITS
from tripmill.settings.input import ColumnName

USUAL_NAMES: dict[str, str] = {
    "subject": "subject subject_id mmsi vehicle_id taxi_id person_id participant_id respondent_id user_id uid "
    "car_id cab_id bus_id truck_id veh_id vessel_id ship_id ssvid individual_local_identifier vehicle taxi person "
    "participant respondent user username device_id device imei logger_id tracker_id unit_id plate license_plate "
    "licence_plate plate_number vehicle_num vehicle_number vehicle_no taxi_no car_no vin imo driver_id driver pid "
    "vessel_name vessel ship_name ship "
    "车辆id 车辆编号 车牌号 车牌号码 车牌 车号 车辆 出租车id 出租车编号 用户id 用户编号 "
    "用户 人员编号 个人编号 受访者 受访者编号 设备id 设备号 设备编号 终端号 司机id 船舶id 船名 姓名 "
    "trajectory_id traj_id track_id "
    "user_uuid device_uuid participant_uuid individual_id animal_id tag_id rider_id courier_id bike_id icao24",
    "id": "id 编号 uuid",
    "time": "coord_times timestamp date_time base_date_time gps_time gps_timestamp gps_date_time fix_time "
    "recorded_at tracked_at position_time timestamp_ms time_ms unix_time unix_timestamp epoch epoch_time "
    "epoch_s epoch_ms epoch_seconds time utc ts t times timestamps "
    "定位时间 gps时间 时间戳 日期时间 记录时间 采集时间 时间 时刻",
    "date": "date gps_date start_date travel_date trip_date day 日期 出行日期 定位日期 开始日期",
    "lat": "lat latitude latitude_n_s gps_lat gps_latitude lat_deg latitude_deg location_lat position_lat 纬度 gps纬度",
    "lon": "lon longitude longitude_e_w lng long gps_lon gps_lng gps_longitude lon_deg longitude_deg location_long "
    "location_lon location_lng position_long 经度 gps经度",
    "geometry": "geometry geom the_geom wkt wkb wkb_geometry geography geo_json polyline encoded_polyline "
    "point position location",
    "lat_lon": "lat_lon lat_lng lat_long latitude_longitude",
    "lon_lat": "lon_lat lng_lat long_lat longitude_latitude",
    "north_south": "north_south n_s lat_dir lat_hemisphere 南北纬",
    "east_west": "east_west e_w lon_dir lon_hemisphere 东西经",
    "x": "easting x x_coord point_x utm_x",
    "y": "northing y y_coord point_y utm_y",
    "trip": "trip trip_id trip_no trip_number ride_id order_id journey_id voyage_id 行程id 行程编号 订单id 订单号",
    "occupied": "occupied is_occupied occupancy hired open_status passenger_status "
    "载客状态 载客 是否载客 空重车状态 空重车",
    "accuracy_m": "accuracy_m accuracy horizontal_accuracy h_accuracy h_acc gps_accuracy location_accuracy "
    "精度 定位精度",
    "speed_mps": "speed_mps",
    "speed_kmh": "speed_kmh",
    "speed_knots": "speed_knots sog speed_over_ground 航速",
    "speed_mph": "speed_mph",
    "hdop": "hdop",
    "satellites": "satellites sats sat nsat num_sats num_satellites satellites_used 卫星数 卫星数量",
    "valid": "valid",
    "nav_status": "nav_status navigational_status navigation_status nav_stat 航行状态",
    "ship_type": "ship_type vessel_type ship_and_cargo_type 船舶类型",
    "draught_m": "draught draft 吃水",
    "started_at": "started_at start_date_time start_time start_timestamp start begin begin_time from_time "
    "开始时间 起始时间 开始",
    "finished_at": "finished_at end_date_time end_time end_timestamp ended_at end finish finish_time stop_time to_time "
    "结束时间 终止时间 结束",
    "end_date": "end_date finish_date 结束日期",
    "departed_at": "departed_at departure_time depart_time dep_time departure depart departed leave_time left_at "
    "出发时间 出发时刻 离开时间",
    "arrived_at": "arrived_at arrival_time arrive_time arr_time arrival arrive arrived 到达时间 到达时刻",
    "duration_min": "duration_min minutes",
    "mode": "reported_mode mode transportation_mode transport_mode travel_mode main_mode mode_of_transport "
    "mode_of_travel transport 交通方式 出行方式 交通工具 方式",
    "purpose": "purpose trip_purpose activity activity_type place 出行目的 目的 活动 活动类型 地点",
    "kind": "kind type 类型",
}
"""The usual headers of each column. If a table has several of them, the one that comes first here is read.

A header may add a unit to any of these. A bare `speed` is not here, because its unit is unknown.
"""

_BESIDE_A_SUBJECT = {
    "driver": "driver_id driver driver_no driver_number driver_licence driver_license hack_license driver_name "
    "司机id 司机编号 驾驶员编号 司机 驾驶员",
    "ship_name": "vessel_name ship_name 船名",
    "imo": "imo imo_number imo_no",
}
"""The usual headers of further columns. Some of them name the subject in a table that has no better id."""

_MMSI_HEADERS = {"mmsi", "ssvid"}
_BESIDE_AN_MMSI = {
    "nav_status": "status",
    "ship_name": "vessel_name ship_name 船名 name",
    "length_m": "length ship_length vessel_length loa 船长",
    "sender": "type_of_mobile message_type msg_type",
}
"""Headers that have these meanings only in AIS."""

_NEEDING_A_UNIT = {"speed_mps": "speed velocity ground_speed gps_speed 速度", "duration_min": "duration 时长"}
"""Headers that are read only if they state their unit."""

TIME_COLUMNS = {"time", "date", "started_at", "finished_at", "end_date", "departed_at", "arrived_at"}
POSITION_COLUMNS = {"lat", "lon", "x", "y"}
_WHOLE_POSITIONS = ("lat_lon", "lon_lat", "geometry")

_SPANS = (
    ("departed_at", "arrived_at"),
    ("started_at", "finished_at"),
    ("started_at", "arrived_at"),
    ("started_at", "duration_min"),
    ("departed_at", "finished_at"),
    ("departed_at", "duration_min"),
    ("arrived_at", "duration_min"),
    ("date", "end_date"),
)
"""The pairs of columns that can give the span of a diary's rows. The first that a diary has is used."""

_BRACKETS = re.compile(r"\(.*?\)|\[.*?\]")
_ZONE_WORDS = re.compile(r"utc|gmt|local")
_STATED_ZONE = re.compile(r"(?:utc|gmt)\s*(?:(?P<sign>[+-])\s*(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?)?", re.I)

_NAMED, _STATES_ZONE, _USUAL = range(3)


class _HeaderMatch(NamedTuple):
    """The column that a header stands for, or "". Of the matches for one column, the least is read."""

    column: str
    precedence: int = _USUAL
    place_among_usual_names: int = 0
    unit: Fraction | None = None


def comparable(words: str) -> str:
    """Words in the form in which they are compared: without their case, width, spaces and punctuation."""
    folded = unicodedata.normalize("NFKC", words).casefold()
    return "".join(filter(str.isalnum, folded))


def _matches(names_by_column: Mapping[str, str]) -> dict[str, _HeaderMatch]:
    """The match of each of some usual names, as it is and with each unit after it."""
    plain = {
        comparable(name): _HeaderMatch(column, _USUAL, place)
        for column, names in names_by_column.items()
        for place, name in enumerate(names.split())
    }
    with_units = {
        name + word + unit: match._replace(unit=size)
        for name, match in plain.items()
        for unit, size in UNITS.get(match.column, {}).items()
        for word in ("", "in")
    }
    return with_units | plain


_USUAL_MATCHES = {name: match for name, match in _matches(_NEEDING_A_UNIT).items() if match.unit}
_USUAL_MATCHES |= _matches(USUAL_NAMES)
_FURTHER_MATCHES = _matches(_BESIDE_A_SUBJECT)
_AIS_MATCHES = _matches(_BESIDE_A_SUBJECT | _BESIDE_AN_MMSI)


def stated_zone(header: str) -> str | None:
    """The zone that a header such as `Time (UTC)` or `Time (GMT+8)` states."""
    zone = _STATED_ZONE.search(header)
    if not zone:
        return None
    offset = f"{int(zone['hours'] or 0):02}:{zone['minutes'] or '00'}"
    return "UTC" if offset == "00:00" else f"UTC{zone['sign']}{offset}"


def is_ais(headers: Sequence[str]) -> bool:
    """Whether a table with these headers holds AIS."""
    return not _MMSI_HEADERS.isdisjoint(map(comparable, headers))


def recognise(headers: Sequence[str], names: Mapping[ColumnName, str]) -> tuple[str, ...]:
    """The column that each header stands for, or "" if it is not read. `names` is the setting `input.names`.

    Of two headers for one column, only the better match is read. If they match equally well, both get the column.
    """
    return tuple(match.column for match in _recognised(headers, names))


def stated_units(headers: Sequence[str], names: Mapping[ColumnName, str]) -> dict[str, Fraction]:
    """The size of the unit of each column whose header states one."""
    return {match.column: match.unit for match in _recognised(headers, names) if match.unit}


def _recognised(headers: Sequence[str], names: Mapping[ColumnName, str]) -> list[_HeaderMatch]:
    named = {comparable(header): _named_match(column, header) for column, header in names.items() if comparable(header)}
    matches = [named.get(comparable(header)) or _usual_match(header, _USUAL_MATCHES) for header in headers]
    further_matches = _FURTHER_MATCHES
    if is_ais(headers):
        further_matches = _AIS_MATCHES
        accuracy_flag = _USUAL_MATCHES["accuracy"]  # it says only whether the error is under 10 m
        matches = [_HeaderMatch("") if match == accuracy_flag else match for match in matches]
    matches = _best_of_each_column(matches, names)
    matches = [
        match if match.column else _usual_match(header, further_matches)
        for header, match in zip(headers, matches, strict=True)
    ]
    return _best_of_each_column(matches, names)


def _best_of_each_column(matches: list[_HeaderMatch], names: Mapping[ColumnName, str]) -> list[_HeaderMatch]:
    """The matches, with an empty one in place of each that is not read."""
    best: dict[str, _HeaderMatch] = {}
    for match in sorted(matches, key=lambda match: (match.precedence, match.place_among_usual_names, match.unit or 0)):
        best.setdefault(match.column, match)

    unread: set[str] = {column for column, header in names.items() if header == "-"}
    if "subject" in best or "subject" in unread:
        unread.add("id")
    if "lat" in best and "lon" in best and "x" not in names:
        unread.update(("x", "y"))
    whole_positions = sorted(
        (column for column in _WHOLE_POSITIONS if column in best), key=lambda one: one not in names
    )
    if whole_positions and whole_positions[0] in names:
        unread.update(POSITION_COLUMNS, whole_positions[1:])
    else:
        unread.update(whole_positions if has_position(best.keys() & POSITION_COLUMNS) else whole_positions[1:])
    if any(column in names for column in SPEED_COLUMNS):
        unread.update(SPEED_COLUMNS.keys() - names.keys())
    read = {match for column, match in best.items() if column not in unread}
    return [match if match in read else _HeaderMatch("") for match in matches]


def _named_match(column: str, header: str) -> _HeaderMatch:
    """The match of a header in `input.names`. The name of a speed's column is its unit, whatever the header says."""
    return _HeaderMatch(column, _NAMED, unit=None if column in SPEED_COLUMNS else unit_in_name(column, header))


def unit_in_name(column: str, name: str) -> Fraction | None:
    """The size of the unit with which a name for a column ends, as `Error (ft)` and `accuracyMm` do."""
    last_word = re.split(r"[(\[_ ]|(?<=[a-z])(?=[A-Z])", name.strip())[-1]
    return UNITS.get(column, {}).get(comparable(last_word))


def _usual_match(header: str, matches: Mapping[str, _HeaderMatch]) -> _HeaderMatch:
    without_brackets = comparable(_BRACKETS.sub("", unicodedata.normalize("NFKC", header)))
    without_zone = _ZONE_WORDS.sub("", without_brackets)
    for spelling in (comparable(header), without_brackets, without_zone):
        if spelling in matches:
            match = matches[spelling]
            if match.column in SPEED_COLUMNS and spelling != comparable(header) and not match.unit:
                break  # its brackets may hold a unit that is not known
            if match.column in TIME_COLUMNS and stated_zone(header):
                return match._replace(precedence=_STATES_ZONE)
            return match
    return _HeaderMatch("")


def span_of(columns: Collection[str]) -> tuple[str, str] | None:
    """The two columns that say when a diary's rows start, and when they end or how long they last."""
    for start, end in _SPANS:
        if start in columns and end in columns:
            return start, end
    return None


def first_time_column(columns: Collection[str], role: Role) -> str:
    """The column with a fix's time, or with the start of a diary's row."""
    span = span_of(columns)
    if role == "diary" and span:
        return span[0]
    return "time" if "time" in columns else "date"


def has_position(columns: Collection[str]) -> bool:
    """Whether the columns hold both coordinates."""
    has_pair = ("lat" in columns and "lon" in columns) or ("x" in columns and "y" in columns)
    return has_pair or any(column in columns for column in _WHOLE_POSITIONS)


def is_position(header: str, names: Mapping[ColumnName, str]) -> bool:
    """Whether a header stands for a coordinate, or for both."""
    (column,) = recognise([header], names)
    return column in POSITION_COLUMNS or column in _WHOLE_POSITIONS


def role_of(columns: Collection[str], expected: Role) -> Role | None:
    """Whether these are the columns of fixes, of a diary or of neither. A diary among the GPS files must have modes."""
    has_span = span_of(columns) is not None
    if has_span and expected == "diary":
        return "diary"
    has_one_time = "time" in columns or ("date" in columns and not has_span)
    if has_one_time and has_position(columns):
        return "gps"
    if has_span and "mode" in columns:
        return "diary"
    return None


def missing_columns(columns: Collection[str], expected: Role) -> list[str]:
    """The columns that a file of this role needs and does not have."""
    needed = ("time", "lat", "lon") if expected == "gps" else ("started_at", "finished_at")
    present = {*columns, "lat", "lon"} if has_position(columns) else columns
    return [column for column in needed if column not in present]
