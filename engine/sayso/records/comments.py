"""What is said about a question while it stays open."""

from sayso.base.records import Record
from sayso.records.effects import Person


class Comment(Record, kw_only=True):
    by: Person
    text: str
    at: float
    by_model: bool = False
    """These are a model's words."""
    used: list[str] = []
    """The tools that an agent called in order to answer."""
    failed: bool = False
    """sayso wrote it, to say why the agent gave no answer."""
