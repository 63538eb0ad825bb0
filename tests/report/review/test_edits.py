"""A page shows an edit at once, and just as the next run publishes it."""

import re

import pandas as pd

from tests.report.review.conftest import text_of
from tripmill.report.days import find_day
from tripmill.warehouse import reading


def episodes_on(response):
    return re.findall(r"<summary>.*?<span>(.*?)</span>", response.text)


def newest_edit(response):
    return re.search(r'name="undo" value="(\w+)"', response.text)[1]


def test_each_kind_of_edit_is_previewed_as_it_will_be_published(people, pages_of):
    pages = pages_of(people)
    subject, date = pages.project.table("days").nlargest(1, "trips")[["subject", "day"]].iloc[0]
    address = {"subject": subject, "day": f"{date:%F}"}
    with reading(pages.project.project) as database:
        day = find_day(database, **address)
    legs = sorted(day.of_kind("leg"), key=lambda leg: leg["start_s"] - leg["end_s"])
    stops = [stop for stop in day.of_kind("stop") if stop["look"] == "stop"]

    def edit(episode, action, value="", **shares):
        lasts_s = episode["end_s"] - episode["start_s"]
        seconds = {name: episode["start_s"] + share * lasts_s for name, share in shares.items()}
        clocks = {name.rstrip("_"): f"{day.local_time(time_s):%H:%M:%S}" for name, time_s in seconds.items()}
        form = {"action": action, "value": value, "start_s": episode["start_s"], "end_s": episode["end_s"], **clocks}
        return pages.post("day", params=address, data=form)

    untouched = episodes_on(pages.get("day", params=address))
    for mode in ("air", "other", "air"):
        assert any(title.startswith(mode.title()) for title in episodes_on(edit(legs[0], "set_mode", mode)))
    for _ in range(3):
        newest = newest_edit(pages.get("day", params=address))
        undone = pages.post("day", params=address, data={"undo": newest})
    assert episodes_on(undone) == untouched

    edit(legs[0], "split_leg", "air", from_=0.5)
    edit(legs[1], "add_stop", from_=0.3, to=0.6)
    edit(stops[0], "set_purpose", "<b>Granny's</b>")
    edit(stops[1], "add_trip", "rail", from_=0.4, to=0.5)
    edit(stops[2], "remove_stop")
    assert "not within the leg" in text_of(edit(legs[0], "split_leg", from_=1.5))
    preview = pages.post("day", params=address, data={"action": "exclude_day"})
    for told in ("Air,", "Added stop", "purpose: <b>Granny's</b>", "added by the analyst", "Removed stop", "excluded"):
        assert told in text_of(preview)

    assert "as the next run will publish" in text_of(preview) and "Edits are saved" in text_of(preview)

    pages.project.only("survey").run()
    published = pages.get("day", params=address)
    assert episodes_on(published) == episodes_on(preview)
    assert "next run" not in text_of(published) and "Edits are saved" not in text_of(published)
    assert "corrections_apply" not in pages.project.findings()


def test_the_queue_holds_every_night_s_cases_and_verdicts_count_at_once(taxis, pages_of):
    pages = pages_of(taxis)
    first_night = set(pages.project.table("anomalies").query("is_detour").trip_id)
    fixes = pd.read_csv(pages.project.folder / "gps/taxis.csv", parse_dates=["time"])
    pages.project.put("gps/next.csv", fixes.assign(time=fixes.time + pd.Timedelta(days=7)))
    pages.project.only("anomalies").run()
    cases = pages.project.table("anomalies").query("is_detour")
    assert first_night < set(cases.trip_id)

    page = pages.get(next(link for link in pages.links(pages.get("cases")) if "trip?" in link))
    judged = []
    for _ in cases.trip_id:
        judged.append(page.url.params["trip"])
        page = pages.post("trip", params={"trip": judged[-1]}, data={"verdict": "honest"})
    assert sorted(judged) == sorted(cases.trip_id) and "No other is left" in text_of(page)
    assert "nothing in this list" in text_of(pages.get("cases"))

    pages.post("trip", params={"trip": judged[-1]}, data={"undo": newest_edit(page)})
    assert "1 to 1 of 1" in text_of(pages.get("cases"))
    assert pages.post("trip", params={"trip": "t0"}, data={"verdict": "honest"}).status_code == 400
