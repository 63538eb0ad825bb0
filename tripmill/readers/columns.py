"""Recognising columns by their usual names, in any case, in English and Chinese."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from itertools import product

from tripmill.readers.sources import Role
from tripmill.settings.input import ColumnName

USUAL_NAMES: dict[str, str] = {
    "subject": "subject subject_id mmsi vehicle_id taxi_id person_id participant_id respondent_id user_id uid "
    "car_id cab_id bus_id truck_id veh_id vessel_id ship_id ssvid individual_local_identifier vehicle taxi person "
    "participant respondent user username device_id device imei logger_id tracker_id unit_id plate license_plate "
    "licence_plate plate_number vehicle_num vehicle_number vehicle_no taxi_no car_no vin imo driver_id driver pid "
    "vessel_name vessel ship_name ship "
    "车辆id 车辆编号 车牌号 车牌号码 车牌 车号 车辆 出租车id 出租车编号 用户id 用户编号 "
    "用户 人员编号 个人编号 受访者 受访者编号 设备id 设备号 设备编号 终端号 司机id 船舶id 船名 姓名 "
    "trajectory_id traj_id track_id",
    "id": "id 编号",
    "time": "timestamp date_time base_date_time gps_time gps_timestamp gps_date_time fix_time recorded_at tracked_at "
    "position_time timestamp_ms time_ms unix_time unix_timestamp epoch epoch_time epoch_s epoch_ms epoch_seconds "
    "time utc ts t 定位时间 gps时间 时间戳 日期时间 记录时间 采集时间 时间 时刻",
    "date": "date gps_date start_date travel_date trip_date day 日期 出行日期 定位日期 开始日期",
    "lat": "lat latitude latitude_n_s gps_lat gps_latitude lat_deg latitude_deg location_lat position_lat 纬度 gps纬度",
    "lon": "lon longitude longitude_e_w lng long gps_lon gps_lng gps_longitude lon_deg longitude_deg location_long "
    "location_lon location_lng position_long 经度 gps经度",
    "north_south": "north_south n_s lat_dir lat_hemisphere 南北纬",
    "east_west": "east_west e_w lon_dir lon_hemisphere 东西经",
    "x": "easting x x_coord point_x utm_x",
    "y": "northing y y_coord point_y utm_y",
    "trip": "trip trip_id trip_no trip_number ride_id order_id journey_id voyage_id 行程id 行程编号 订单id 订单号",
    "occupied": "occupied is_occupied occupancy hired open_status passenger_status "
    "载客状态 载客 是否载客 空重车状态 空重车",
    "accuracy_m": "accuracy_m accuracy horizontal_accuracy accuracy_meters h_acc 精度 定位精度",
    "speed_mps": "speed_mps speed_m_s 速度m_s",
    "speed_kmh": "speed_kmh speed_kph speed_kmph 速度km_h",
    "speed_knots": "speed_knots speed_kn speed_kts sog 航速",
    "speed_mph": "speed_mph",
    "hdop": "hdop",
    "satellites": "satellites sats sat nsat num_sats num_satellites satellites_used 卫星数 卫星数量",
    "valid": "valid",
    "started_at": "started_at start_date_time start_time start_timestamp start begin begin_time from_time "
    "开始时间 起始时间 开始",
    "finished_at": "finished_at end_date_time end_time end_timestamp ended_at end finish finish_time stop_time to_time "
    "结束时间 终止时间 结束",
    "end_date": "end_date finish_date 结束日期",
    "departed_at": "departed_at departure_time depart_time dep_time departure depart departed leave_time left_at "
    "出发时间 出发时刻 离开时间",
    "arrived_at": "arrived_at arrival_time arrive_time arr_time arrival arrive arrived 到达时间 到达时刻",
    "duration_min": "duration_min duration_minutes minutes 时长分钟",
    "mode": "reported_mode mode transportation_mode transport_mode travel_mode main_mode mode_of_transport "
    "mode_of_travel transport 交通方式 出行方式 交通工具 方式",
    "purpose": "purpose trip_purpose activity activity_type place 出行目的 目的 活动 活动类型 地点",
    "kind": "kind type 类型",
}
"""The headers of each column, the most telling first. A bare `speed` is not here, because its unit is unknown."""

_BRACKETS = re.compile(r"\(.*?\)|\[.*?\]")
_ZONE_WORDS = re.compile(r"utc|gmt|local")
_SAYS_UTC = re.compile(r"(utc|gmt)(?!\s*[+-]\s*0?[1-9])", re.IGNORECASE)
_TIMES = {"time", "date", "started_at", "finished_at", "end_date", "departed_at", "arrived_at"}
_SPANS = (
    ("departed_at", "arrived_at"),
    *product(("started_at", "departed_at"), ("finished_at", "arrived_at", "duration_min")),
    ("arrived_at", "duration_min"),
    ("date", "end_date"),
)


def key(words: str) -> str:
    """Words without their case, width, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", words).casefold()))


_RANKED = {
    key(name): (column, rank) for column, names in USUAL_NAMES.items() for rank, name in enumerate(names.split())
}


def says_utc(header: str) -> bool:
    """Whether a header such as `Time (UTC)` gives its column's zone."""
    return bool(_SAYS_UTC.search(header))


def recognise(headers: Sequence[str], names: Mapping[ColumnName, str]) -> tuple[str, ...]:
    """The column that each header stands for, or "". Of two for one column the more telling wins; a tie keeps both."""
    chosen = {key(header): column for column, header in names.items() if key(header)}
    unread: set[str] = {column for column, header in names.items() if header == "-"}
    ranked = [(chosen[key(header)], -1000) if key(header) in chosen else _usual(header) for header in headers]
    best = dict(sorted(ranked, reverse=True))
    if "subject" in best or "subject" in unread:
        unread |= {"id"}
    if "lat" in best and "lon" in best and "x" not in names:
        unread |= {"x", "y"}
    return tuple(column if rank == best[column] and column not in unread else "" for column, rank in ranked)


def _usual(header: str) -> tuple[str, int]:
    bare = key(_BRACKETS.sub("", unicodedata.normalize("NFKC", header)))
    for spelling in (key(header), bare, _ZONE_WORDS.sub("", bare)):
        if spelling in _RANKED:
            column, rank = _RANKED[spelling]
            return column, rank - 100 * (column in _TIMES and says_utc(header))
    return "", 0


def span_of(columns: Collection[str]) -> tuple[str, ...] | None:
    """The two columns that say when a diary's rows start and end, or how long they last."""
    return next((span for span in _SPANS if all(column in columns for column in span)), None)


def clock_of(columns: Collection[str], role: Role) -> str:
    """The column with the first of a record's times."""
    span = span_of(columns) if role == "diary" else None
    return span[0] if span else "time" if "time" in columns else "date"


def role_of(columns: Collection[str], expected: Role) -> Role | None:
    """Whether these are the columns of fixes or of a diary. A diary among the GPS files has to have modes."""
    found = set(columns)
    has_span = span_of(found) is not None
    has_position = {"lat", "lon"} <= found or {"x", "y"} <= found
    if has_span and expected == "diary":
        return "diary"
    if has_position and ("time" in found or ("date" in found and not has_span)):
        return "gps"
    return "diary" if has_span and "mode" in found else None


def lacking(columns: Collection[str], expected: Role) -> list[str]:
    """The columns that a file of this role needs and does not have."""
    needed = ("time", "lat", "lon") if expected == "gps" else ("started_at", "finished_at")
    return [column for column in needed if column not in columns]
