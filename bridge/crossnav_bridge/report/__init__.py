"""One page, and CSV files, that compare runs."""

from crossnav_bridge.report.writing import write_report

__all__ = ["write_report"]
