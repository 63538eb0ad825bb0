"""The pois against the user's list of known places."""

from tripmill.pois.layers import read_layer, score_pois
from tripmill.readers.side_files import BadLines
from tripmill.tasks.work import Work


def figures(work: Work) -> dict[str, float]:
    """Precision, recall and F1, by one-to-one matching of centres and by the paper's rule."""
    settings = work.settings.pois
    if not settings.names:
        return {}
    known = read_layer(work.project.path(settings.names), settings.name_column, work.settings.input, BadLines())
    pois = work.read("pois")
    listable = pois[~pois.kind.isin(["anchorage", "offshore"])]  # a list of ports has no anchorages or rigs
    scores = score_pois(listable, known, settings.name_radius_m)
    return {f"pois_{name}": value for name, value in scores.items()}
