"""A study as one self-contained HTML or PDF file."""

from fuzzylab.report.writing import REPORT_FORMATS, write_report

__all__ = ["REPORT_FORMATS", "write_report"]
