"""Watches a running world for faults that a player would notice, for `garrison run --report`."""

from .faults import FAULTS, Episode
from .report import Report
from .text import report_lines

__all__ = ["FAULTS", "Episode", "Report", "report_lines"]
