"""The words with which diaries name their modes."""

from collections.abc import Mapping

import pandas as pd

from tripmill.readers.columns import comparable

USUAL_WORDS = {
    "walk": "walk walking walked foot on_foot pedestrian run running jog jogging hike hiking wheelchair "
    "步行 走路 徒步 跑步",
    "bike": "bike biking bicycle bicycling on_bicycle cycle cycling cycled e_bike electric_bike pedelec bike_share "
    "shared_bike 自行车 单车 骑行 骑车 共享单车 公共自行车 电动自行车 电动车",
    "bus": "bus in_bus city_bus local_bus public_bus express_bus school_bus coach shuttle shuttle_bus minibus "
    "trolleybus brt 公交 公交车 公共汽车 巴士 大巴 班车 校车 长途汽车",
    "car": "car drive driving drove driver car_driver car_passenger passenger private_car auto automobile carpool "
    "car_share taxi cab in_taxi uber lyft ride_hail ride_hailing rideshare van suv truck in_passenger_vehicle "
    "汽车 小汽车 私家车 轿车 开车 驾车 自驾 出租车 出租 打车 的士 网约车",
    "rail": "rail train in_train railway subway in_subway metro underground tube tram in_tram streetcar light_rail lrt "
    "mrt monorail commuter_rail high_speed_rail 地铁 火车 高铁 动车 轻轨 铁路 轨道交通 有轨电车",
    "air": "air airplane aeroplane plane aircraft flight fly flying helicopter 飞机 航班",
    "other": "other boat ship ferry in_ferry motorcycle motorcycling motorbike moped scooter e_scooter skateboard "
    "cable_car gondola 其他 其它 船 轮船 轮渡 摩托 摩托车",
    "stay": "stay stop stopped still stationary static activity visit wait waiting 停留 停止 静止 活动 等待",
}
_MEANINGS = {comparable(word): meaning for meaning, words in USUAL_WORDS.items() for word in words.split()}


def word_meanings(own_words: Mapping[str, str] | None = None) -> dict[str, str]:
    """The mode, or `stay`, for the `comparable` form of each known word. A project's own words win."""
    return _MEANINGS | {comparable(word): meaning for word, meaning in (own_words or {}).items()}


def map_modes(words: pd.Series, own_words: Mapping[str, str] | None = None) -> pd.Series:
    """The mode of each word: walk, bike, bus, car, rail, air or other. It is null for a stay or an unknown word."""
    known = word_meanings(own_words)
    meanings = {word: known.get(comparable(str(word))) for word in words.dropna().unique()}
    modes = {word: meaning for word, meaning in meanings.items() if meaning != "stay"}
    return words.map(modes).astype("str")
