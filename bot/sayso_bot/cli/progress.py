"""Shows, on a terminal only, how far a long command has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def counting(doing: str, things: str | None = "entries") -> Iterator[Callable[[int], None]]:
    """Gives a function to be told how many more are done. Without `things`, it shows no count."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn

    console = Console(stderr=True)
    text = f"{doing}: {{task.completed:,.0f}} {things}" if things else doing
    with Progress(
        SpinnerColumn(),
        text,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as shown:
        task = shown.add_task("", total=None)
        yield lambda count: shown.advance(task, count)
