"""What the map calls a position: a named feature there, or else its junction or street."""

from tripmill.names.features import checked_features, read_features
from tripmill.names.gazetteer import Gazetteer
from tripmill.names.places import Places

__all__ = ["Gazetteer", "Places", "checked_features", "read_features"]
