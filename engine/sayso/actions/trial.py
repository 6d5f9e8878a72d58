"""Actions whose server can find fault with a call without making it."""

from abc import abstractmethod

from sayso.actions.base import Action, Call
from sayso.actions.context import ActionContext


class TriedAction(Action):
    """A call of it is tried before anyone is asked to approve it."""

    @abstractmethod
    async def trial(self, call: Call, context: ActionContext) -> None:
        """Change nothing. Raise `Invalid` if the call is sure to fail. Other errors are ignored."""
