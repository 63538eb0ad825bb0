"""The pipeline. Each stage waits for those whose tables or models it declares that it reads."""

from tripmill.tasks.anomalies import anomalies
from tripmill.tasks.arrivals import arrivals
from tripmill.tasks.attributes import attributes
from tripmill.tasks.audit import audit
from tripmill.tasks.clean import clean
from tripmill.tasks.corrections import corrections
from tripmill.tasks.costs import costs
from tripmill.tasks.deliveries import deliveries
from tripmill.tasks.diarists import diarists
from tripmill.tasks.evaluate import evaluate
from tripmill.tasks.features import features
from tripmill.tasks.fleet import fleet, hours
from tripmill.tasks.flows import flows
from tripmill.tasks.graph import StageGraph
from tripmill.tasks.ingest import ingest
from tripmill.tasks.match import match
from tripmill.tasks.modes import modes
from tripmill.tasks.names import names
from tripmill.tasks.peers import peers
from tripmill.tasks.pois import pois
from tripmill.tasks.quality import quality
from tripmill.tasks.rates import rates
from tripmill.tasks.roads import roads
from tripmill.tasks.ships import coast, moorings, passages
from tripmill.tasks.speeds import speeds
from tripmill.tasks.stops import stops
from tripmill.tasks.survey import survey
from tripmill.tasks.transit import transit
from tripmill.tasks.trips import trips
from tripmill.tasks.verdicts import verdicts

GRAPH = StageGraph(
    (
        ingest,
        roads,
        quality,
        deliveries,
        clean,
        arrivals,
        diarists,
        attributes,
        corrections,
        features,
        transit,
        stops,
        trips,
        modes,
        moorings,
        passages,
        pois,
        coast,
        names,
        match,
        costs,
        speeds,
        peers,
        anomalies,
        verdicts,
        rates,
        hours,
        fleet,
        survey,
        flows,
        evaluate,
        audit,
    )
)

CHECKING_STAGES = (*GRAPH.ancestors(arrivals), arrivals, diarists, audit)
"""The stages that check new files, and compute no results."""
