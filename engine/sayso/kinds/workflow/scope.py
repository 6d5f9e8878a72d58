"""A workflow's named values. They live in the journal, and the checkpoint only points at them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

from sayso.base.clock import iso
from sayso.base.values import Json
from sayso.kinds.transition import Transition
from sayso.language.optional import Declaring
from sayso.language.templates import Reference

Pointer: TypeAlias = tuple[int, tuple[str, ...]]
"""A journal entry, and a path inside it."""

BUILT_IN = ("__run_id", "__step", "__requester", "now")


class StepScope(Mapping[str, Json], Declaring):
    """What one step can refer to. An item of a foreach sees its own values first."""

    def __init__(
        self,
        now: Transition,
        frames: Sequence[dict[str, Pointer]],
        step: int,
        optional: Callable[[Sequence[str]], bool],
    ) -> None:
        self.now, self.frames, self.step, self._optional = now, frames, step, optional

    def is_optional(self, path: Sequence[str]) -> bool:
        return self._optional(path)

    def __getitem__(self, name: str) -> Json:
        if pointer := self._pointer(name):
            return follow(pointer, self.now)
        run = self.now.run
        values = (run.id, self.step, run.origin.requester.to_json(), iso(self.now.now))
        return dict(zip(BUILT_IN, values, strict=True))[name]

    def __contains__(self, name: object) -> bool:
        return name in BUILT_IN or self._pointer(str(name)) is not None

    def __iter__(self) -> Iterator[str]:
        return iter({name for names in (*self.frames, BUILT_IN) for name in names})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def locate(self, reference: Reference) -> Pointer:
        if (pointer := self._pointer(reference.path[0])) is None:
            raise KeyError(reference.path[0])
        return pointer[0], (*pointer[1], *reference.path[1:])

    def _pointer(self, name: str) -> Pointer | None:
        for values in self.frames:
            if name in values:
                return values[name]
        return None


def follow(pointer: Pointer, now: Transition) -> Json:
    seq, path = pointer
    return Reference(path).resolve(now.read(seq))
