"""The types of what a session and a sender are given, for those who draw it."""

from sayso.interface.insights import Trends
from sayso.kinds.definition import Definition
from sayso.queries.attention import RunLine
from sayso.queries.audit import AuditSearch
from sayso.queries.finding import SEARCHED_STATUSES, RunSearch
from sayso.queries.overview import Overview, Pending, Some, Trouble
from sayso.queries.phases import Phase, invites_retry
from sayso.queries.status import Report
from sayso.queries.summaries import FoldSummary, QuestionSummary, RunSummary
from sayso.queries.timeline import Span, Timeline
from sayso.queries.trace import Line
from sayso.registry.sign_ins import LINK_SECONDS, SIGNED_IN_SECONDS
from sayso.store.listings import MOST_COUNTED

__all__ = [
    "LINK_SECONDS",
    "MOST_COUNTED",
    "SEARCHED_STATUSES",
    "SIGNED_IN_SECONDS",
    "AuditSearch",
    "Definition",
    "FoldSummary",
    "Line",
    "Overview",
    "Pending",
    "Phase",
    "QuestionSummary",
    "Report",
    "RunLine",
    "RunSearch",
    "RunSummary",
    "Some",
    "Span",
    "Timeline",
    "Trends",
    "Trouble",
    "invites_retry",
]
