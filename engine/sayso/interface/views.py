"""The types of what a session and a sender are given, for those who draw it."""

from sayso.kinds.definition import Definition
from sayso.queries.finding import RunSearch
from sayso.queries.overview import Overview, Pending, Some, Trouble
from sayso.queries.phases import Phase, invites_retry
from sayso.queries.status import Report
from sayso.queries.summaries import FoldSummary, QuestionSummary, RunSummary
from sayso.queries.trace import Line
from sayso.store.listings import MOST_COUNTED

__all__ = [
    "MOST_COUNTED",
    "Definition",
    "FoldSummary",
    "Line",
    "Overview",
    "Pending",
    "Phase",
    "QuestionSummary",
    "Report",
    "RunSearch",
    "RunSummary",
    "Some",
    "Trouble",
    "invites_retry",
]
