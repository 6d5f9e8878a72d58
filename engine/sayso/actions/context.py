"""What the runtime lends an action to reach the outside with."""

from collections.abc import Awaitable, Callable, Mapping

from msgspec import Struct

from sayso.actions.mcp.servers import Servers
from sayso.actions.models.base import Prompt
from sayso.actions.network import Network
from sayso.base.limits import Limits
from sayso.base.values import Json
from sayso.records.tables import Operation
from sayso.records.transcript import Reply


class ActionContext(Struct):
    limits: Limits
    network: Network
    ask_model: Callable[[Prompt, float], Awaitable[Reply]]
    use_table: Callable[[Operation], Awaitable[Json]]
    functions: Mapping[str, Callable[..., Json]]
    """The bodies of Python actions. They are live: a run pins only how they are declared."""
    servers: Servers
    alert: Callable[[str, str], Awaitable[None]]
    """Tells the operators a text, once for each key."""
    unsent: bool = False
    """Set by an action for as long as it knows that nothing has left."""

    def sending(self) -> None:
        self.unsent = False
