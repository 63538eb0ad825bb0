"""What diaries may and may not do to the model."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.modes.journeys import BUS, WALK, at, journey
from tripmill import Settings, infer_modes, train_modes
from tripmill.errors import InputError, UsageError
from tripmill.modes import ModeModel, training
from tripmill.modes.folds import held_out_folds
from tripmill.modes.labels import usable_labels
from tripmill.modes.network import FeatureNode, ModeNetwork
from tripmill.modes.pieces import TrackedTrips
from tripmill.modes.scores import calibration_error, score_legs
from tripmill.modes.tuning import companions, search_turning_points
from tripmill.settings.modes import MODES
from tripmill.simulator import make_town, simulate_people


def diary(*rows):
    spans = [("ann", at(start), at(end), mode) for start, end, mode in rows]
    return pd.DataFrame(spans, columns=["subject", "started_at", "finished_at", "mode"])


def with_twin(rows):
    return pd.concat([rows, rows[rows.subject == rows.subject.min()].assign(subject="twin")], ignore_index=True)


def test_an_update_that_does_better_is_adopted_and_serves_strangers(trained):
    figures = trained.figures
    assert figures["adopted"] and figures["held_out_by_people"]
    assert figures["held_out_accuracy"] == figures["updated_accuracy"] > figures["built_in_accuracy"]
    strangers = simulate_people(make_town(), seed=7, people=6, days=3, interval_s=10)
    labels = usable_labels(strangers.legs.replace({"mode": {"car": "bus"}}), Settings().modes)[0]
    before, after = (score_legs(infer_modes(strangers.fixes, model=model), labels) for model in (None, trained))
    assert after["accuracy"] > before["accuracy"]


def test_labels_of_one_person_alone_are_not_learned_for_the_score(people):
    """Each person calls every vehicle by a word of their own, so what others wrote never helps."""
    words = dict(zip(people.legs.subject.unique(), ["rail", "air", "other"], strict=False))
    labels = people.legs[people.legs.subject.isin(words)]
    labels = labels.assign(mode=labels.subject.map(words).where(labels["mode"] != "walk", "walk"))
    figures = train_modes(people.fixes, labels).figures
    assert figures["updated_accuracy"] <= figures["built_in_accuracy"] and figures["held_out_f1_air"] == 0


def test_an_update_that_does_no_better_is_refused(people):
    agreeing = infer_modes(people.fixes)
    model = train_modes(people.fixes, agreeing)
    assert not model.figures["adopted"] and model.figures["held_out_accuracy"] == 1
    assert infer_modes(people.fixes, model=model)["mode"].equals(agreeing["mode"])


def test_companions_are_found_and_never_parted(people, odd_diary, monkeypatch):
    party = companions(with_twin(people.fixes), Settings())
    assert party["twin"] == party[people.fixes.subject.min()] and party.nunique() == len(party) - 1

    seen, fitted = [], training._fitted

    def spy(prior, examples, shown):
        seen.append(set(examples.pieces.subject[shown]))
        return fitted(prior, examples, shown)

    monkeypatch.setattr(training, "_fitted", spy)
    train_modes(with_twin(people.fixes), with_twin(odd_diary))
    assert all(("twin" in shown) == (people.fixes.subject.min() in shown) for shown in seen)
    assert any("twin" not in shown for shown in seen)


def test_one_person_is_judged_on_held_out_days():
    one = simulate_people(make_town(), people=1, days=12, interval_s=10)
    figures = train_modes(one.fixes, one.legs).figures
    assert not figures["held_out_by_people"] and figures["updated_accuracy"] > 0.7


def test_day_long_and_conflicting_labels_are_set_aside():
    rows = [(0, 86_400, "bike"), (0, 330, "walk"), (300, 900, "bus"), (1000, 2000, "car"), (1200, 1800, "bus")]
    labels, counts = usable_labels(diary(*rows, rows[1], (3000, 4000, None)), Settings().modes)
    assert list(labels["mode"]) == ["walk", "bus"]
    assert counts == {"labels_day_long": 1, "labels_conflicting": 2, "labels_usable": 2}


@pytest.mark.parametrize("rows", [[], [(9000, 9900, "car")], [(300, 1090, "car")]])
def test_a_slight_diary_overwrites_nothing(rows):
    fixes = journey(WALK, BUS, WALK)
    model = train_modes(fixes, diary(*rows))
    assert not model.figures["adopted"]
    assert list(infer_modes(fixes, model=model)["mode"]) == ["walk", "bus", "walk"]


def test_a_diary_that_calls_walks_drives_teaches_nothing(people):
    model = train_modes(people.fixes, infer_modes(people.fixes).query("mode == 'walk'").assign(mode="car"))
    assert not model.figures["adopted"] and model.figures["held_out_accuracy"] < 0.1


def test_a_mode_that_diaries_often_deny_loses_confidence(people):
    doubted = people.legs.assign(
        mode=people.legs["mode"].mask(np.random.default_rng(0).random(len(people.legs)) < 0.45, "other")
    )
    walks = infer_modes(people.fixes, model=train_modes(people.fixes, doubted)).query("mode == 'walk'")
    confirmed = (doubted["mode"][people.legs["mode"] == "walk"] == "walk").mean()
    assert walks.confidence.mean() == pytest.approx(confirmed, abs=0.1)  # the default calibration still weighs a little


def test_scores_count_labels_and_changes():
    legs = diary((0, 400, "walk"), (400, 1500, "car"), (1500, 2000, "walk"), (2000, 3000, "car"))
    labels = diary((0, 300, "walk"), (300, 3000, "car"), (3000, 3100, "bus"), (9000, 9100, "bus"))
    scores = score_legs(legs, labels)
    assert (scores["labels"], scores["accuracy"], scores["change_f1"]) == (2, 1, 0.5)
    assert calibration_error(np.full(4, 0.75), np.array([True, False, True, False]), np.ones(4)) == 0.25


def test_the_model_is_plain_json_that_names_no_subject(people, trained):
    text = json.dumps(trained.to_json(), sort_keys=True, allow_nan=False)
    again = ModeModel.from_json(json.loads(text))
    assert infer_modes(people.fixes, model=again).equals(infer_modes(people.fixes, model=trained))
    assert not any(f'"{subject}"' in text for subject in people.fixes.subject.unique())


def test_training_does_not_depend_on_order_or_threads(people, odd_diary, trained):
    shuffled = [rows.sample(frac=1, random_state=1) for rows in (people.fixes, odd_diary)]
    assert train_modes(*shuffled, threads=3).to_json() == trained.to_json()


def test_the_posterior_of_all_pieces_at_once_is_that_of_a_query_for_each(trained):
    from pgmpy.inference import VariableElimination

    rng, network = np.random.default_rng(0), trained.network
    features = pd.DataFrame({name: rng.choice([*node.edges, np.nan], 3) for name, node in network.nodes.items()})
    inference = VariableElimination(network.to_pgmpy())
    for row, posterior in zip(features.to_dict("records"), network.posterior(features), strict=True):
        states = {name: network.nodes[name].edges.searchsorted(x) for name, x in row.items() if not np.isnan(x)}
        np.testing.assert_allclose(posterior, inference.query(["mode"], states).values, atol=1e-8)


def test_an_unknown_feature_teaches_nothing_of_its_table():
    node = FeatureNode(np.array([0.5]), np.full((2, len(MODES)), 0.5))
    network = ModeNetwork(MODES, np.full(len(MODES), 1 / len(MODES)), {"x": node})
    bus = MODES.index("bus")
    features = pd.DataFrame({"x": [1.0] * 10 + [np.nan] * 90})
    updated = network.updated(features, np.full(100, bus), np.ones(100), prior_rows=10)
    assert updated.nodes["x"].table[:, bus] == pytest.approx([0.25, 0.75])
    assert updated.shares[bus] == pytest.approx(110 / 170)


def test_folds_have_about_equal_labels_and_part_no_subject(people):
    measured = TrackedTrips.of(people.fixes, None, None, Settings(), 1).measured(Settings().modes)
    subject = pd.factorize(measured.subject)[0]
    labels_of_subject = np.array([60, 30, 30, 20, 20, 20, 59, 1])
    weight = (labels_of_subject / np.bincount(subject))[subject]
    fold, by_people = held_out_folds(measured, weight)
    assert by_people and (pd.Series(fold).groupby(subject).nunique() == 1).all()
    assert sorted(np.bincount(fold, weight)) == pytest.approx([51, 59, 60, 70])


def test_the_published_network_has_four_features_and_learns(people, odd_diary):
    rules = Settings(preset="published")
    model = train_modes(people.fixes, odd_diary, settings=rules)
    assert set(model.network.nodes) == {"speed_mps", "mean_speed_mps", "turn_deg", "mean_turn_deg"}
    assert model.figures["updated_accuracy"] > 0.5
    with pytest.raises(UsageError, match=r"modes\.network"):
        infer_modes(people.fixes, model=model)


def test_the_search_mends_thresholds_that_cut_nothing(people):
    rules = Settings(modes={"cuts": "turning_points", "turning_speed_mps": 1e-3})
    tuned = search_turning_points(people.fixes, people.legs, companions(people.fixes, rules), rules)
    assert tuned.by_people and tuned.held_out_f1 > tuned.present_f1 + 0.1 and tuned.best["turning_speed_mps"] >= 0.5


def test_what_cannot_be_trained_is_said():
    with pytest.raises(InputError, match="'tram'"):
        train_modes(journey(WALK), diary((0, 300, "tram")))
    with pytest.raises(UsageError, match=r"modes\.fixed"):
        train_modes(journey(WALK), diary((0, 300, "walk")), settings=Settings(profile="fleet"))
