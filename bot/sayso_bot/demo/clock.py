"""The demo's clock, which a visitor can move forward."""

from pathlib import Path

from sayso.base.clock import Clock


class FastForward(Clock):
    """It keeps its lead in a file, so that a restart does not turn time back."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lead = float(path.read_text()) if path.exists() else 0.0

    def now(self) -> float:
        return super().now() + self._lead

    async def advance(self, seconds: float) -> None:
        self._lead += seconds
        (draft := self._path.with_suffix(".new")).write_text(str(self._lead))
        draft.replace(self._path)
