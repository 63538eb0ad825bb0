"""The pois against the user's list of known places."""

from tripmill.pois.layers import read_layer, score_pois
from tripmill.tasks.work import Work


def figures(work: Work) -> dict[str, float]:
    """Precision, recall and F1, by one-to-one matching of centres and by the paper's rule."""
    settings = work.settings.pois
    if not settings.names:
        return {}
    known = read_layer(work.project.path(settings.names), settings.name_column)
    scores = score_pois(work.read("pois"), known, settings.name_radius_m)
    return {f"pois_{name}": value for name, value in scores.items()}
