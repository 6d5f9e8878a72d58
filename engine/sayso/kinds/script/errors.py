"""What goes wrong in a script. Nothing in the language can catch it."""

from sayso.base.errors import SaysoError


class ScriptError(SaysoError):
    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.line = cause, line

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}" if self.line else self.cause
