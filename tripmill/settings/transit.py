"""Settings: The lines and stops of public transport."""

from tripmill.settings.group import Group


class TransitSettings(Group):
    """The lines and stops of public transport."""

    paths: tuple[str, ...] = ()
    """GTFS feeds, OSM files, or layers of lines and stops. An OSM file in `roads.path` is read for them too."""
