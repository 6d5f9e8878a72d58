"""Shows, on a terminal only, how far a long command has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def counting(doing: str, things: str = "entries") -> Iterator[Callable[[int], None]]:
    """Gives a function to be told how many more are done."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn

    console, text = Console(stderr=True), f"{doing}: {{task.completed:,.0f}} {things}"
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
