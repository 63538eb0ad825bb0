"""Map matching: from the fixes of trips to routes, and to timed passages over road edges."""

from tripmill.matching.matcher import match
from tripmill.matching.result import Matched

__all__ = ["Matched", "match"]
