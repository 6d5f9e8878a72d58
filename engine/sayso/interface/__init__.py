"""The way into the engine, with the types that it takes and gives."""

from sayso.commands.ask import NewQuestion
from sayso.commands.delivery_log import DeliveryView
from sayso.commands.host_calls import HostVerdict, NewHostCall
from sayso.commands.threads import Thread
from sayso.delivery.events import EventName
from sayso.delivery.webhooks import Url, Webhook
from sayso.interface.catalog import Sources
from sayso.interface.engine import Engine
from sayso.interface.grants import GrantView
from sayso.interface.questions import Rules
from sayso.interface.session import SERVICE, Session
from sayso.interface.triggers import TriggersView
from sayso.interface.webhooks import WebhookView
from sayso.kinds.definition import Definition
from sayso.queries.audit import AuditQuery, Period
from sayso.queries.insights.backtest import Backtest, Finding
from sayso.queries.insights.figures import Figures
from sayso.queries.phases import Phase
from sayso.queries.status import Report, Situation
from sayso.queries.trace import Line
from sayso.registry.keys import Key, Scope
from sayso.store.connect import sqlite_path
from sayso.store.listings import MOST_COUNTED, QuestionFilter, RunFilter

__all__ = [
    "MOST_COUNTED",
    "SERVICE",
    "AuditQuery",
    "Backtest",
    "Definition",
    "DeliveryView",
    "Engine",
    "EventName",
    "Figures",
    "Finding",
    "GrantView",
    "HostVerdict",
    "Key",
    "Line",
    "NewHostCall",
    "NewQuestion",
    "Period",
    "Phase",
    "QuestionFilter",
    "Report",
    "Rules",
    "RunFilter",
    "Scope",
    "Session",
    "Situation",
    "Sources",
    "Thread",
    "TriggersView",
    "Url",
    "Webhook",
    "WebhookView",
    "sqlite_path",
]
