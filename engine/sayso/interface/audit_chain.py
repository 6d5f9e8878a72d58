"""The audit's hash chain. There is one for all orgs."""

from collections.abc import AsyncIterator

from sayso.base.errors import Refused
from sayso.base.progress import Progress, unwatched
from sayso.interface.parts import Area
from sayso.records.audit_chain import Head, Link, Verdict, Verifier
from sayso.records.runs import DEFAULT_ORG


class AuditChain(Area):
    async def seal(self, progress: Progress = unwatched) -> Head:
        """Seal what no service has sealed yet, and give the head."""
        self._require_reader()
        return await self._parts.store.audit_chain.seal(progress)

    async def verify(self, kept: Head | None = None, progress: Progress = unwatched) -> Verdict:
        """Reads every sealed entry, and changes nothing. The chain must contain `kept`."""
        self._require_reader()
        verifier = Verifier(kept)
        async for page in self._parts.store.audit_chain.pages():
            if not all(map(verifier.add, page)):
                break
            progress(len(page))
        return verifier.verdict()

    def export(self) -> AsyncIterator[list[Link]]:
        """Every sealed entry, oldest first, a page at a time."""
        self._rights.require_host("The audit of every org")
        return self._parts.store.audit_chain.pages()

    def _require_reader(self) -> None:
        self._rights.require_whole("The audit is")
        if self._caller.org != DEFAULT_ORG:
            raise Refused(f"The chain covers all orgs, so only the org {DEFAULT_ORG} can read it.")
