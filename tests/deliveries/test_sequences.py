"""Random sequences of what happens to a project, against a plain model of which records should stand.

The variable TRIPMILL_STORIES asks for more sequences than one.
"""

import os
import random
from dataclasses import dataclass, field

import pandas as pd
import pytest

from tests.projects import Sandbox, assert_same_results
from tripmill.simulator import make_town, simulate_people
from tripmill.tasks.failures import RunFailed

SETTINGS = 'timezone = "UTC"\n[survey]\ncorrections = "corrections.csv"\n'
FILES = ("gps/latest.csv", "gps/other.csv")
BAD_LINE = "nobody,2024-05-06 00:00:00,#VALUE!,0\n"


@pytest.fixture(scope="module")
def people():
    return simulate_people(make_town(blocks=10), people=3, days=2, interval_s=60)


@dataclass
class Version:
    """Blocks of eight hours of one subject's fixes, each perhaps corrected. A dirty version has some bad lines."""

    blocks: dict
    is_dirty: bool


@dataclass
class Model:
    """Of each file, the newest accepted version that holds a block gives that block."""

    files: dict = field(default_factory=dict)
    forgotten: set = field(default_factory=set)

    def records(self, *, strict=False):
        standing = []
        for versions in self.files.values():
            blocks = {}
            for version in versions:
                if not (strict and version.is_dirty):
                    blocks |= version.blocks
            standing += [rows for (subject, _), rows in blocks.items() if subject not in self.forgotten]
        return as_records(standing)


def as_records(frames):
    return sorted((row.subject, row.time, round(row.lon, 6)) for rows in frames for row in rows.itertuples())


class Story:
    """Each action changes the project and the model alike."""

    def __init__(self, folder, people, seed):
        self.random = random.Random(seed)
        self.project = Sandbox(folder)
        self.project.only("modes", "pois")
        self.project.configure("people", SETTINGS)
        self.project.put("corrections.csv", corrections_of(people))
        self.project.put("diary/diary.csv", people.diary[people.diary.subject == people.diary.subject.iloc[0]])
        fixes = people.fixes[["subject", "time", "lat", "lon"]].round({"lat": 6, "lon": 6})
        self.blocks = dict(list(fixes.groupby(["subject", fixes.time.dt.floor("8h")])))
        self.model = Model()
        self.present = set()
        self.has_pruned = False

    def deliver(self):
        self._write(f"gps/{len(self.model.files)}.csv", self._some_blocks())
        self._run()

    def overwrite(self):
        """With any mix of new, late and corrected blocks."""
        self._write(self.random.choice(FILES), self._some_blocks())
        self._run()

    def grow(self):
        name = self.random.choice(sorted(self.present) or FILES)
        versions = self.model.files.get(name)
        self._write(name, self._some_blocks() | (versions[-1].blocks if versions else {}))
        self._run()

    def move_away(self):
        if self.present:
            name = self.random.choice(sorted(self.present))
            self.present.remove(name)
            self.project.remove(name)
        self._run()

    def be_strict_once(self):
        self.project.run("quality.max_invalid_share=0.001")
        if not self.has_pruned:  # pruning drops the copies that would stand in for a refused version
            assert self._standing() == self.model.records(strict=True)

    def misread_once(self):
        self.project.run(f"input.timezone={self.random.choice(['', 'Asia/Tokyo'])}")

    def withdraw(self):
        name = self.random.choice(sorted(name for name, versions in self.model.files.items() if versions))
        self.project.command("withdraw", name, "--yes")
        self.model.files[name] = []
        self._check()

    def forget(self):
        self._run()
        subject = self.random.choice(sorted(set(self.project.table("raw_fixes").subject) - {"nobody"}) or [None])
        if subject and not self.model.forgotten:
            assert self.project.command("forget", subject, "--yes") == 0
            self.model.forgotten.add(subject)
            self._check()

    def prune(self):
        assert self.project.command("prune", "--keep", 1) == 0
        self.has_pruned = True

    def fail(self):
        before = self._standing()
        self._write(self.random.choice(FILES), self._some_blocks())
        with pytest.raises(RunFailed):
            self.project.run("pois.names=missing.csv")
        assert self._standing() == before
        self._run()

    def _some_blocks(self):
        keys = self.random.sample(sorted(self.blocks), 5)
        return {
            key: self._corrected(self.blocks[key]) if self.random.random() < 0.4 else self.blocks[key] for key in keys
        }

    def _corrected(self, rows):
        """Some metres further east, and without a fix from the middle of a steady stretch."""
        is_steady = (rows.time.shift(-1) - rows.time.shift(1)) <= pd.Timedelta("150s")
        is_well_inside = is_steady.rolling(7, center=True).sum() == 7
        return rows.drop(rows.index[is_well_inside][:1]).assign(lon=lambda rows: (rows.lon + 5e-5).round(6))

    def _write(self, name, blocks):
        rows = pd.concat(blocks.values())
        is_dirty = self.random.random() < 0.4
        text = rows.assign(time=rows.time.dt.tz_localize(None)).to_csv(index=False)
        self.project.put(name, text + BAD_LINE * (len(rows) // 20 + 1) * is_dirty)
        self.model.files.setdefault(name, []).append(Version(blocks, is_dirty))
        self.present.add(name)

    def _run(self):
        self.project.run("run.batch_fixes=2000")
        self._check()

    def _check(self):
        assert self._standing() == self.model.records()

    def _standing(self):
        records = self.project.table("raw_fixes")
        is_refused = records.delivery_id.isin(self.project.table("quarantine").delivery_id)
        return as_records([records[records.problem.isna() & ~is_refused]])


def corrections_of(people):
    """For each person: a mode over parts of two legs, a removed stop, an added one and an excluded day."""
    lines = []
    for subject, legs in people.legs.groupby("subject"):
        first, second, last = (legs.iloc[row] for row in (1, 2, -1))
        stop = people.stops[people.stops.subject == subject].iloc[2]
        lines.append((subject, first.started_at, second.started_at + pd.Timedelta("1min"), "set_mode", "other"))
        lines.append((subject, stop.started_at + pd.Timedelta("3min"), None, "remove_stop", None))
        lines.append((subject, last.started_at, last.started_at + pd.Timedelta("2min"), "add_stop", "errand"))
    lines.append((subject, last.started_at, None, "exclude_day", None))
    return pd.DataFrame(lines, columns=["subject", "started_at", "finished_at", "action", "value"])


ACTIONS = ["overwrite"] * 3 + [
    "grow",
    "move_away",
    "be_strict_once",
    "misread_once",
    "withdraw",
    "forget",
    "prune",
    "fail",
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("TRIPMILL_STORIES", 1))))
def test_any_sequence_keeps_the_right_records_and_equals_a_rebuild_under_frozen_models(tmp_path, people, seed):
    story = Story(tmp_path, people, seed)
    for action in ["deliver", *story.random.sample(ACTIONS, len(ACTIONS)), "grow"]:
        print(action)
        getattr(story, action)()
    story.project.only("audit")
    story.project.run(start="match")  # the stages that were left out to save time
    story.overwrite()
    nightly = story.project.results()
    story.project.run(start="ingest")
    assert_same_results(story.project.results(), nightly)
