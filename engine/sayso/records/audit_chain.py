"""The audit's hash chain: its links, its head, and how they are checked. It reads no database.

What is hashed must never change, or every head that people have kept would stop verifying.
"""

import hashlib
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, Self

import msgspec

from sayso.base.errors import Invalid
from sayso.base.records import Record
from sayso.base.values import encode

NO_ENTRY = msgspec.Raw(b"null")


class Head(Record):
    """An entry's id and hash. It stands for that entry and for all before it."""

    id: int = 0
    hash: str = "0" * 64

    def __str__(self) -> str:
        return f"{self.id}:{self.hash}"

    @classmethod
    def parse(cls, text: str) -> Self:
        bare = text.strip().strip("`'\"‘’“”.").lower()
        if not (found := re.fullmatch(r"(\d{1,19}):([0-9a-f]{64})", bare)):
            raise Invalid(
                f"{text[:100]!r} is not a head. Give all that `sayso audit head` printed: "
                "a number, a colon and 64 hexadecimal digits."
            )
        return cls(int(found[1]), found[2])


class Link(Record):
    """An entry with its seal, and one line of an export. After tampering either may be missing."""

    id: int
    number: int | None
    """Its place in the chain. Ids have gaps, so only this shows that a whole link is gone."""
    hash: str | None
    entry: msgspec.Raw

    def line(self) -> bytes:
        return encode(self) + b"\n"


def link_hash(previous: str, id: int, entry: msgspec.Raw) -> str:
    return hashlib.sha256(b"%b %d %b" % (previous.encode(), id, entry)).hexdigest()


class Fault(Record):
    kind: Literal["changed", "removed", "inserted", "rewritten"]
    id: int
    """The entry at which it shows."""
    text: str


class Verdict(Record):
    entries: int
    """How many hold, up to the fault if there is one."""
    head: Head
    """Of those entries."""
    fault: Fault | None = None


class Verifier:
    """Takes links in order, until the first fault. `kept` is a head that the chain must contain."""

    def __init__(self, kept: Head | None = None) -> None:
        self._kept = None if kept == Head() else kept
        self._count, self._id, self._hash = 0, Head().id, Head().hash
        self._fault: Fault | None = None

    def add(self, link: Link) -> bool:
        """Whether the chain still holds."""
        self._fault = self._fault_in(link) or self._fault_against_kept(link)
        if not self._fault and link.hash:
            self._count, self._id, self._hash = self._count + 1, link.id, link.hash
        return not self._fault

    def add_line(self, line: bytes) -> bool:
        with suppress(ValueError, msgspec.DecodeError, RecursionError):
            # Written out again, or a line could carry an added or repeated key that no hash covers.
            if encode(link := _decode_link(line)) == line:
                return self.add(link)
        text = f"The line {self._place()} is not as sayso exported it."
        self._fault = Fault("changed", self._id + 1, text)
        return False

    def verdict(self) -> Verdict:
        fault = self._fault
        if not fault and self._kept:
            text = (
                f"The entries {self._place()} were removed, at least up to entry {self._kept.id}. "
                "An export or a backup that is older than the head looks the same."
            )
            fault = Fault("removed", self._id + 1, text)
        return Verdict(self._count, Head(self._id, self._hash), fault)

    def _fault_in(self, link: Link) -> Fault | None:
        if link.number is None or link.number <= self._count:
            return Fault("inserted", link.id, f"Entry {link.id} was inserted.")
        if (missing := link.number - self._count - 1) and missing == link.id - self._id - 1:
            more = f", and the {missing - 1:,} after it" if missing > 1 else ""
            return Fault("removed", self._id + 1, f"Entry {self._id + 1} was removed{more}.")
        if missing:
            text = f"Entries were removed {self._place()} and before entry {link.id}: {missing:,}."
            return Fault("removed", link.id, text)
        if link.entry == NO_ENTRY:
            return Fault("removed", link.id, f"Entry {link.id} was removed.")
        if link.hash != link_hash(self._hash, link.id, link.entry):
            return Fault("changed", link.id, f"Entry {link.id} was changed.")
        return None

    def _fault_against_kept(self, link: Link) -> Fault | None:
        if not (kept := self._kept) or link.id < kept.id:
            return None
        if Head(link.id, link.hash or "") == kept:
            self._kept = None
            return None
        text = (
            f"The chain does not contain this head. Entry {kept.id} or an earlier one was "
            "rewritten along with the hashes, or the head is of another database. "
            "Try older heads to find how far the chain holds."
        )
        return Fault("rewritten", kept.id, text)

    def _place(self) -> str:
        return f"after entry {self._id}" if self._count else "at the start"


_decode_link = msgspec.json.Decoder(Link).decode


def verify_export(lines: Iterable[bytes], kept: Head | None = None) -> Verdict:
    verifier, read = Verifier(kept), 0
    for line in filter(None, (each.removeprefix(BOM_UTF8).strip() for each in lines)):
        if not read and not line.startswith(b'{"id":'):
            break
        read += 1
        if not verifier.add_line(line):
            break
    if not read:
        raise Invalid(
            "The file is empty, or is no export. Make one with `sayso audit export`, "
            "and keep it as UTF-8."
        )
    return verifier.verdict()
