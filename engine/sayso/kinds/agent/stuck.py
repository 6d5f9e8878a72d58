"""Notices an agent that is getting nowhere. It is in the checkpoint, so pauses hide nothing."""

from sayso.base.records import Record
from sayso.base.values import Json, fingerprint

_WINDOW = 20
_NO_CALL = "-"


class StuckDetector(Record, omit_defaults=True):
    turns: list[str] = []
    thoughts: list[str] = []
    results: list[str] = []
    idle: int = 0
    """Turns in a row that brought neither a new call nor a new result."""

    def see_turn(self, calls: list[Json], thought: str, patience: int) -> str | None:
        """How the agent is stuck, if it is."""
        turn = _mark(calls) if calls else _NO_CALL
        self.idle = self.idle + 1 if turn in (*self.turns, _NO_CALL) else 0
        self.turns = [*self.turns, turn][-_WINDOW:]
        self.thoughts = [*self.thoughts, _mark(thought.strip().casefold())][-patience:]
        if self.turns[-patience:] == [turn] * patience:
            what = "made the same call" if calls else "answered without calling a tool"
            return f"{what} {patience} times running"
        if self.idle >= patience:
            return f"went round the same calls for {patience} turns with nothing new"
        if thought.strip() and self.thoughts == self.thoughts[-1:] * patience:
            return f"repeated the same thought {patience} times"
        return None

    def see_result(self, result: Json) -> None:
        if (mark := _mark(result)) not in self.results:
            self.results, self.idle = [*self.results, mark][-_WINDOW:], 0


def _mark(value: Json) -> str:
    return fingerprint(value)[:12]
