"""A workflow's named values. They live in the journal, and the checkpoint only points at them."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from sayso.base.clock import iso
from sayso.base.values import Json
from sayso.kinds.transition import Transition
from sayso.language.templates import Reference

Pointer: TypeAlias = tuple[int, tuple[str, ...]]
"""A journal entry, and a path inside it."""

BUILT_IN = ("__run_id", "__step", "__requester", "now")


class StepScope(Mapping[str, Json]):
    """What one step can refer to. An item of a foreach sees its own values first."""

    def __init__(self, now: Transition, pointers: ChainMap[str, Pointer], step: int) -> None:
        self.now, self.pointers, self.step = now, pointers, step

    def __getitem__(self, name: str) -> Json:
        if name in self.pointers:
            return follow(self.pointers[name], self.now)
        run = self.now.run
        values = (run.id, self.step, run.origin.requester.to_json(), iso(self.now.now))
        return dict(zip(BUILT_IN, values, strict=True))[name]

    def __contains__(self, name: object) -> bool:
        return name in self.pointers or name in BUILT_IN

    def __iter__(self) -> Iterator[str]:
        return iter([*self.pointers, *BUILT_IN])

    def __len__(self) -> int:
        return len(self.pointers) + len(BUILT_IN)

    def locate(self, reference: Reference) -> Pointer:
        seq, path = self.pointers[reference.path[0]]
        return seq, (*path, *reference.path[1:])


def follow(pointer: Pointer, now: Transition) -> Json:
    seq, path = pointer
    return Reference(path).resolve(now.read(seq))
