"""Whether a retry can take a changed workflow. Results are kept by place, so places must hold."""

from pydantic import BaseModel

from sayso.base.errors import Refused
from sayso.kinds.workflow.retrying import Earlier, Path, path_of
from sayso.kinds.workflow.step import Foreach, Step
from sayso.kinds.workflow.steps.react import React
from sayso.language.conditions import Condition
from sayso.language.templates import Template


def require_fit(old: list[Step], new: list[Step], earlier: Earlier) -> None:
    """A step that failed, or that was not reached, may change. Raises `Refused` for any other."""
    done = {path_of(label)[::2] for label in earlier.kept}
    failed = {path_of(label)[::2] for label in earlier.left}
    under_way = {path_of(label)[::2] for label, x in earlier.left.items() if x.doubt or x.child}
    begun = {path[:end] for path in done | under_way for end in range(1, len(path) + 1)}

    def fits(before: Step, after: Step, at: Path) -> bool:
        if _as_written(before) == _as_written(after):
            return True
        if _frame(before) != _frame(after):
            return False
        if isinstance(before.properties, Foreach) and isinstance(after.properties, Foreach):
            inner = before.properties.actions_to_execute, after.properties.actions_to_execute
            return len(inner[0]) == len(inner[1]) and all(
                fits(*pair, (*at, index)) for index, pair in enumerate(zip(*inner, strict=True))
            )
        if at in under_way:
            return isinstance(before.properties, React)
        return at in failed or at not in begun

    for index, step in enumerate(old):
        if (index,) in begun and not (index < len(new) and fits(step, new[index], (index,))):
            raise Refused(
                f"step {index + 1} has been changed or moved since it ran, so sayso cannot tell "
                "what is left to do. Only what failed, and what comes after, may be changed."
            )


def _frame(step: Step) -> object:
    """What says whether it runs, on what, and who is asked."""
    of_loop = [getattr(step.properties, x, None) for x in ("mode", "items_path", "objective")]
    return _as_written([step.type, step.filter, step.on_false, step.policy, *of_loop])


def _as_written(value: object) -> object:
    """In a form that can be compared."""
    if isinstance(value, Template):
        return value.source
    if isinstance(value, Condition):
        return _as_written([value.operator, value.parts, value.operands, value.key])
    if isinstance(value, BaseModel):
        return {name: _as_written(getattr(value, name)) for name in type(value).model_fields}
    return list(map(_as_written, value)) if isinstance(value, list) else value
