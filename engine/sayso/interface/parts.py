"""The engine's parts, wired together. Nothing outside `interface` sees them."""

from collections.abc import Iterable
from functools import partial

from sayso.actions.mcp.servers import Servers
from sayso.actions.models.base import Model
from sayso.actions.network import Network
from sayso.approvals.answering import Answering
from sayso.approvals.comments import Commenting
from sayso.approvals.covers import Covers
from sayso.approvals.grants import Grants
from sayso.approvals.questions import Questions
from sayso.approvals.routing import Routing
from sayso.base.clock import Clock
from sayso.commands.agents import Agents
from sayso.commands.ask import Asking
from sayso.commands.cancel import Cancelling
from sayso.commands.deliveries import Deliveries
from sayso.commands.dialogs import Dialogs
from sayso.commands.single_calls import SingleCalls
from sayso.commands.start import Starter
from sayso.commands.threads import Threads
from sayso.config.config import Config
from sayso.delivery.events import add_webhook_notices
from sayso.delivery.webhooks import Webhooks
from sayso.execution.attempt import Attempts
from sayso.policies.directory import Directory
from sayso.queries.access import Access, Rights
from sayso.queries.status import Status
from sayso.queries.summaries import Summaries
from sayso.queries.waiting import Waiting
from sayso.registry.catalogs import Catalogs
from sayso.registry.definitions import Definitions
from sayso.registry.keys import Keys
from sayso.registry.resources import Resources
from sayso.registry.secrets import Secrets
from sayso.registry.tables import Tables
from sayso.store.database import Database
from sayso.store.store import Store


class Parts:
    def __init__(
        self,
        config: Config,
        database: Database,
        directory: Directory,
        model: Model,
        clock: Clock,
        secret_key: str | None,
        hidden: Iterable[str],
    ) -> None:
        self.clock = clock
        self.store = store = Store(database, lambda it: add_webhook_notices(self.resources, it))
        self.resources: Resources = Resources(store, clock)
        resources = self.resources
        self.catalogs = catalogs = Catalogs(config, store, resources)
        self.secrets = secrets = Secrets(resources, secret_key, hidden)
        self.network = Network(config.settings.allow_hosts, config.settings.limits.value_bytes)
        self.servers = Servers(self.network)
        self.definitions = Definitions(resources, catalogs, clock)
        self.keys = Keys(resources, catalogs)
        self.status = Status(store, catalogs, clock)
        self.webhooks = Webhooks(
            resources, catalogs, secrets.cipher, clock, self.network, self.status.outcome_of
        )
        self.covers = Covers(resources, directory, clock)
        self.questions = questions = Questions(store, catalogs, directory, self.covers)
        self.commenting = Commenting(store, catalogs, secrets, questions, clock)
        self.access = Access(store, catalogs, directory, questions)
        self.summaries = Summaries(store, questions, self.status)
        self.waiting = Waiting()
        self.starter = Starter(store, catalogs, secrets, self.access, clock)
        self.deliveries = Deliveries(store, catalogs, secrets, self.starter, clock)
        self.agents = Agents(catalogs, self.access, self.status, self.starter)
        self.single_calls = SingleCalls(store, catalogs, self.status, self.starter, clock)
        self.asking = Asking(
            store,
            catalogs,
            directory,
            self.webhooks,
            questions,
            self.status,
            self.waiting,
            self.starter,
        )
        self.dialogs = Dialogs(store, catalogs, secrets, directory)
        self.threads = Threads(store, self.access, self.status, self.starter)
        self.cancelling = Cancelling(store, directory, clock)
        self.tables = partial(Tables, store, resources, catalogs, clock)
        self.attempts = Attempts(
            store,
            resources,
            catalogs,
            secrets,
            self.tables,
            directory,
            model,
            self.network,
            self.servers,
            clock,
        )
        self.routing = Routing(store, catalogs, questions, clock, self.attempts.make)
        self.grants = Grants(store, catalogs, questions, self.keys, clock)
        self.answering = Answering(
            store, catalogs, secrets, questions, self.routing, self.grants, clock
        )


class Area:
    """One subject of a session. Each method asks `_rights` first, and then hands on to a part."""

    def __init__(self, parts: Parts, rights: Rights) -> None:
        self._parts, self._rights, self._caller = parts, rights, rights.caller
