"""A coding agent's call of its own tool: a run of one call, whose action is made for it."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field

from sayso.actions.host import NO_FILE, HostSource
from sayso.actions.registry import parse_action
from sayso.base.errors import NotFound, Refused
from sayso.base.specs import Duration, Name, Spec, parse, unknown
from sayso.base.values import JsonObject
from sayso.config.catalog import Catalog, Written
from sayso.policies.policy import DEFAULT_POLICY
from sayso.records.runs import Run


class NewHostCall(Spec):
    source: Name | None = None
    """A `kind: host` file. Without one, every call is asked."""
    tool: str = Field(min_length=1, max_length=500)
    arguments: JsonObject
    where: str = Field("a coding agent", max_length=5_000)
    """The agent and its folder, for the card."""
    editable: bool = False
    """The host can run other arguments than those it sent."""
    requested_by: str | None = None
    expire_after: Duration | None = None
    """When the host stops waiting."""

    def as_action(self, live: Catalog, policy: str | None) -> Catalog:
        """A catalog of that one action. `policy` applies if there is no source."""
        hosts = {x: each for x, each in live.sources.items() if isinstance(each.parsed, HostSource)}
        if self.source is None:
            asks = NO_FILE | {"approval": policy or DEFAULT_POLICY}
            written = parse(HostSource, asks).action(asks, self.tool, {})
        elif (source := hosts.get(self.source)) is None:
            raise NotFound(unknown("`kind: host` file named", self.source, hosts))
        elif source.parsed.hides(self.tool):
            raise Refused(f"{self.source} does not allow {self.tool}.")
        else:
            written = source.parsed.action(source.source, self.tool, {})
        return Catalog({written["action_name"]: Written(written, parse_action(written))}, {}, {})

    def as_input(self) -> JsonObject:
        card = self.model_dump(include={"editable", "expire_after"})
        return {
            "arguments": self.arguments,
            "summary": f"{self.tool}, proposed by {self.where}",
            **card,
        }


@dataclass(frozen=True)
class HostVerdict:
    id: str
    status: Literal["free", "pending", "approved", "denied"]
    reason: str = ""
    edited: JsonObject | None = None
    """All the arguments, if an approver changed any."""

    @classmethod
    def of(cls, run: Run) -> Self:
        if not run.finished:
            return cls(run.id, "pending")
        if run.status != "completed":
            return cls(run.id, "denied", run.error or f"The call ended as {run.status}.")
        if not run.result["value"]["approved"]:
            return cls(run.id, "free")
        return cls(run.id, "approved", "Approved in sayso.", run.result.get("edited"))
