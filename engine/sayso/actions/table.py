"""`kind: custom-table`: reads or changes the rows of one of the org's tables."""

from typing import Literal

from sayso.actions.base import Call
from sayso.actions.built_in import BuiltInAction
from sayso.actions.context import ActionContext
from sayso.base.values import Json
from sayso.records.tables import Operation


class TableAction(BuiltInAction[Operation]):
    takes = Operation

    kind: Literal["custom-table"]
    idempotent: bool = True
    """A change is committed together with its call's key, so repeating it does nothing."""

    async def perform(self, call: Call, context: ActionContext) -> Json:
        return await context.use_table(self.fields(call.arguments))
