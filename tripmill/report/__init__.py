"""Pages that work offline: the report of a run, and one subject's day or one trip."""

from tripmill.report.close_up import show
from tripmill.report.run import write_report
from tripmill.report.summary import summarise

__all__ = ["show", "summarise", "write_report"]
