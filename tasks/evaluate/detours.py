"""Road costs against vehicles that they were not learned from, and cases against reviewers' verdicts."""

from tripmill.detours.evaluation import agreement, held_out_errors
from tripmill.matching.selection import trip_mode
from tripmill.tasks.roads import roads_of
from tripmill.tasks.work import Work

MOST_TRIPS = 30_000  # the newest, so that a night's evaluation does not grow with the history


def figures(work: Work) -> dict[str, float]:
    """The error of predicted trip times, and precision and recall among the trips that were reviewed."""
    if (roads := roads_of(work)) is None:
        return {}
    mode = trip_mode(work.settings)
    traversals = work.query("evaluate/timed_traversals", most=MOST_TRIPS, mode=mode).assign(mode=mode)
    errors = held_out_errors(traversals, roads, work.settings.costs, mode)
    scores = {f"costs_held_out_{name}": value for name, value in errors.items()}
    reviewed = work.query("evaluate/reviewed")
    if not reviewed.empty:
        shares = agreement(reviewed.flagged, reviewed.confirmed) | {"reviewed": len(reviewed)}
        scores |= {f"detours_{name}": value for name, value in shares.items()}
    return scores
