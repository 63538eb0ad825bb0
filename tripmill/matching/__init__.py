"""Map matching: from the fixes of trips to routes, and to timed traversals of road edges.

| step | files |
|---|---|
| Choose the trips or legs, and share them among threads | `matcher`, `selection`, `workers`, `job`, `batches` |
| Weigh the roads for each mode, and find the paths between fixes | `costing`, `graph`, `paths` |
| Set out the costs and the bookkeeping of Viterbi's algorithm | `model`, `lattice` |
| Choose a position on the roads for each fix, by default | `likelihood`, `candidates`, `transitions`, `unmapped` |
| Or choose it as the paper does | `published` |
| Join those positions into routes | `assembly`, `timing`, `borders`, `confidence`, `result` |
"""

from tripmill.matching.matcher import match, match_by_mode
from tripmill.matching.result import Matched

__all__ = ["Matched", "match", "match_by_mode"]
