"""From ships' stops and measured tracks to the tables that an analyst hands in."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.attributes import ship_types
from tripmill.exclusions import without_excluded_days
from tripmill.pois.describe import described, ranked
from tripmill.pois.dmdo import EvidenceThresholds, Regions
from tripmill.pois.flows import count_flows, with_flow_keys
from tripmill.pois.layers import zones_at
from tripmill.pois.tables import PoiTables, UserLayers
from tripmill.settings import Settings
from tripmill.ships.calls import find_calls, find_voyages, with_call_numbers
from tripmill.ships.evidence import sea_evidence
from tripmill.ships.port_names import sea_names
from tripmill.ships.ports import NOWHERE, SeaPlaces, find_sea_places
from tripmill.ships.silences import feed_spans, is_in_outage, long_silences, silences_at_sea
from tripmill.ships.timeline import Timeline, as_visits
from tripmill.ships.totals import port_days, port_times
from tripmill.ships.tracks import ShipTracks
from tripmill.spans import Spans


class SeaEvidence(NamedTuple):
    """What ports, calls and voyages are found from.

    evidence: the rows of `sea_evidence`.
    silences: all the long silences.
    feed: the spans in which some ship was heard.
    """

    timeline: Timeline
    evidence: pd.DataFrame
    silences: pd.DataFrame
    feed: Spans

    @classmethod
    def of(
        cls, stops: pd.DataFrame, tracks: ShipTracks, stop_points: pd.DataFrame | None, settings: Settings
    ) -> "SeaEvidence":
        """`stop_points` is None unless the settings read fixes."""
        moored = tracks.moorings.merge(stops[["stop_id", "lat", "lon"]], on="stop_id")
        silences = long_silences(tracks.heard_spans, settings.ships)
        feed = feed_spans(tracks.heard_spans, settings.ships)
        silences = silences.assign(is_in_outage=is_in_outage(silences, feed, settings))
        timeline = Timeline.of(moored, tracks.turnarounds, tracks.passages, silences, settings)
        evidence = sea_evidence(timeline.halts, stop_points, settings.pois)
        return cls(timeline, evidence, silences, feed)


def sea_tables(
    observed: SeaEvidence,
    thresholds: EvidenceThresholds,
    settings: Settings,
    layers: UserLayers,
    attributes: pd.DataFrame,
    corrections: pd.DataFrame,
) -> PoiTables:
    """The tables of `find_pois` for ships. `attributes` is a frame like `subject_attributes`."""
    timeline = observed.timeline
    typed = timeline.halts.assign(ship_type=ship_types(attributes, None).reindex(timeline.halts.subject).array)
    places = find_sea_places(typed, observed.evidence, thresholds, settings)
    pois, visits = _pois_and_visits(places, observed.evidence)
    pois["name"] = sea_names(pois, layers.names, settings.pois.name_radius_m)
    ports = pois[pois.kind == "port"]
    port_names = ports.set_index("poi_id").name

    halts = places.halts.assign(port_id=ports.poi_id.reindex(places.halts.port).array)
    in_calls = with_call_numbers(halts, settings.pois.width_m)
    types = ship_types(attributes, settings.ships.type_column)
    calls = find_calls(in_calls, timeline)
    calls["port_name"] = port_names.reindex(calls.poi_id).array
    calls["ship_type"] = types.reindex(calls.subject).array
    voyages = find_voyages(calls, timeline)
    voyages["origin_name"] = port_names.reindex(voyages.origin_poi_id).array
    voyages["destination_name"] = port_names.reindex(voyages.destination_poi_id).array
    voyages["ship_type"] = types.reindex(voyages.subject).array

    typical_call_s = calls[calls.status == "complete"].groupby("poi_id").duration_s.median()
    pois.loc[ports.index, "typical_stay_s"] = typical_call_s.reindex(ports.poi_id).to_numpy()
    berths = timeline.stops[timeline.stops.kind == "berth"]
    return PoiTables.of(
        pois=ranked(pois),
        visits=visits,
        calls=calls,
        voyages=voyages,
        flows=_flows(without_excluded_days(voyages[voyages.status == "complete"], corrections), layers, settings),
        stop_kinds=_stop_kinds(timeline.stops, halts),
        port_days=port_days(ports, calls, in_calls, observed.feed),
        port_times=port_times(calls),
        silences=silences_at_sea(observed.silences, berths, observed.feed, settings.ships),
    )


def _pois_and_visits(places: SeaPlaces, evidence: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ports in the order of their regions and then the other places, with the visits to them all."""

    def pois_of(regions: Regions, own_evidence: pd.DataFrame, own_halts: pd.DataFrame) -> pd.DataFrame:
        return described(regions, as_visits(own_halts), regions.inside(own_evidence))

    halts = places.halts[places.halts.region != NOWHERE]
    is_berth = halts.kind == "berth"
    ports = pois_of(places.ports, evidence[evidence.is_at_berth], halts[is_berth])
    others = pois_of(places.others, evidence[~evidence.is_at_berth], halts[~is_berth])
    others["kind"] = places.other_kind
    others["port_id"] = ports.poi_id.reindex(places.other_port).array
    pois = pd.concat([ports.assign(kind="port"), others], ignore_index=True)
    row_of_poi = np.where(is_berth, halts.region, len(ports) + halts.region)
    return pois, as_visits(halts).assign(poi_id=pois.poi_id.array[row_of_poi])


def _stop_kinds(stops: pd.DataFrame, halts: pd.DataFrame) -> pd.DataFrame:
    """Each stop with the kind of its first halt. One that is all silence has no halt, and keeps its own kind."""
    first_halts = halts.dropna(subset="stop_id").drop_duplicates("stop_id").set_index("stop_id")
    return stops.assign(kind=first_halts.kind.reindex(stops.stop_id).set_axis(stops.index).fillna(stops.kind))


def _flows(voyages: pd.DataFrame, layers: UserLayers, settings: Settings) -> pd.DataFrame:
    """A frame like `flows`, between ports, or between the zones in which the voyages began and ended."""
    for end in ("origin", "destination"):
        if layers.zones is None:
            voyages = voyages.assign(**{end: voyages[f"{end}_poi_id"]})
        else:
            zone = zones_at(layers.zones, voyages[f"{end}_lat"].to_numpy(), voyages[f"{end}_lon"].to_numpy())
            voyages = voyages.assign(**{end: zone, f"{end}_name": zone})
    split_by = ["ship_type", "origin_name", "destination_name"]
    return count_flows(with_flow_keys(voyages, settings.pois.period_starts_h, split_by))
