"""What a session is made from. Nothing outside `interface` sees it."""

from collections.abc import Callable
from dataclasses import dataclass

from sayso.approvals.answering import Answering
from sayso.approvals.covers import Covers
from sayso.approvals.questions import Questions
from sayso.base.clock import Clock
from sayso.commands.agents import Agents
from sayso.commands.ask import Asking
from sayso.commands.cancel import Cancelling
from sayso.commands.chat import Conversations
from sayso.commands.start import Starter
from sayso.delivery.webhooks import Webhooks
from sayso.queries.access import Access, Rights
from sayso.queries.status import Status
from sayso.queries.waiting import Waiting
from sayso.records.runs import Caller
from sayso.registry.catalogs import Catalogs
from sayso.registry.definitions import Definitions
from sayso.registry.keys import Keys
from sayso.registry.resources import Resources
from sayso.registry.secrets import Secrets
from sayso.registry.tables import Tables
from sayso.store.store import Store


@dataclass(frozen=True, kw_only=True)
class Parts:
    access: Access
    agents: Agents
    answering: Answering
    asking: Asking
    cancelling: Cancelling
    catalogs: Catalogs
    clock: Clock
    conversations: Conversations
    covers: Covers
    definitions: Definitions
    keys: Keys
    questions: Questions
    resources: Resources
    secrets: Secrets
    starter: Starter
    status: Status
    store: Store
    tables: Callable[[Caller], Tables]
    waiting: Waiting
    webhooks: Webhooks


class Area:
    """One subject of a session. Each method asks `_rights` first, and then hands on to a part."""

    def __init__(self, parts: Parts, rights: Rights) -> None:
        self._parts, self._rights, self._caller = parts, rights, rights.caller
