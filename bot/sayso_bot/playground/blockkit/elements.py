"""The text objects and elements that the playground draws, with the limits of Slack."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from ..protocol import length


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


def up_to(limit: int) -> AfterValidator:
    """Hold a string, or the text of a text object, to between 1 and `limit` characters."""

    def check(value: Any) -> Any:
        size = length(value if isinstance(value, str) else value.text)
        if not 0 < size <= limit:
            raise ValueError(f"must have 1 to {limit} characters, not {size}")
        return value

    return AfterValidator(check)


def require_unique(name: str, values: Iterable[str | None]) -> None:
    seen = set()
    for value in filter(None, values):
        if value in seen:
            raise ValueError(f'{name} "{value}" already exists')
        seen.add(value)


def _a_date(text: str) -> str:
    if date.fromisoformat(text).isoformat() != text:
        raise ValueError("must be written YYYY-MM-DD")
    return text


BY_TYPE = Field(discriminator="type")
Id = Annotated[str, up_to(255)]


class Plain(Shape):
    type: Literal["plain_text"]
    text: Annotated[str, up_to(3000)]
    emoji: bool = True


class Mrkdwn(Shape):
    type: Literal["mrkdwn"]
    text: Annotated[str, up_to(3000)]
    verbatim: bool = False


Text = Annotated[Plain | Mrkdwn, BY_TYPE]
Placeholder = Annotated[Plain, up_to(150)]


class Confirm(Shape):
    title: Annotated[Plain, up_to(100)]
    text: Annotated[Text, up_to(300)]
    confirm: Annotated[Plain, up_to(30)]
    deny: Annotated[Plain, up_to(30)]
    style: Literal["primary", "danger"] = "primary"


class Option(Shape):
    text: Annotated[Text, up_to(75)]
    value: Annotated[str, up_to(150)]
    description: Annotated[Text, up_to(75)] | None = None


class MenuOption(Option):
    text: Annotated[Plain, up_to(75)]


class OptionGroup(Shape):
    label: Annotated[Plain, up_to(75)]
    options: list[MenuOption] = Field(min_length=1, max_length=100)


def _check_options(offered: Iterable[Option], chosen: Iterable[Option | None]) -> None:
    offered = list(offered)
    require_unique("option value", (option.value for option in offered))
    if any(option and option not in offered for option in chosen):
        raise ValueError("an initial option must equal one of the options")


class Element(Shape):
    action_id: Id | None = None


class Button(Element):
    type: Literal["button"]
    text: Annotated[Plain, up_to(75)]
    value: Annotated[str, up_to(2000)] | None = None
    url: Annotated[str, up_to(3000)] | None = None
    style: Literal["primary", "danger"] = "primary"
    accessibility_label: Annotated[str, up_to(75)] | None = None
    confirm: Confirm | None = None


class Overflow(Element):
    type: Literal["overflow"]
    options: list[MenuOption] = Field(min_length=1, max_length=5)

    @model_validator(mode="after")
    def _has_options(self) -> Self:
        _check_options(self.options, [])
        return self


class Picker(Element):
    confirm: Confirm | None = None
    focus_on_load: bool = False


class StaticSelect(Picker):
    type: Literal["static_select"]
    placeholder: Placeholder | None = None
    options: list[MenuOption] = Field(default=[], min_length=1, max_length=100)
    option_groups: list[OptionGroup] = Field(default=[], min_length=1, max_length=100)
    initial_option: MenuOption | None = None

    @model_validator(mode="after")
    def _has_options(self) -> Self:
        if bool(self.options) == bool(self.option_groups):
            raise ValueError("needs either options or option_groups")
        grouped = [option for group in self.option_groups for option in group.options]
        _check_options(self.options or grouped, [self.initial_option])
        return self


class RadioButtons(Picker):
    type: Literal["radio_buttons"]
    options: list[Option] = Field(min_length=1, max_length=10)
    initial_option: Option | None = None

    @model_validator(mode="after")
    def _has_options(self) -> Self:
        _check_options(self.options, [self.initial_option])
        return self


class Checkboxes(Picker):
    type: Literal["checkboxes"]
    options: list[Option] = Field(min_length=1, max_length=10)
    initial_options: list[Option] = Field(default=[], min_length=1)

    @model_validator(mode="after")
    def _has_options(self) -> Self:
        _check_options(self.options, self.initial_options)
        return self


class Datepicker(Picker):
    type: Literal["datepicker"]
    placeholder: Placeholder | None = None
    initial_date: Annotated[str, AfterValidator(_a_date)] | None = None


class UsersSelect(Picker):
    type: Literal["users_select"]
    placeholder: Placeholder | None = None
    initial_user: Id | None = None


class TextInput(Element):
    type: Literal["plain_text_input"]
    placeholder: Placeholder | None = None
    initial_value: str = ""
    multiline: bool = False
    min_length: int = Field(default=0, ge=0, le=3000)
    max_length: int = Field(default=3000, ge=1, le=3000)
    focus_on_load: bool = False

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if max(self.min_length, length(self.initial_value)) > self.max_length:
            raise ValueError("min_length and initial_value must fit in max_length")
        return self


Numeral = Annotated[str, Field(pattern=r"^-?[0-9]+(\.[0-9]+)?$")]


class NumberInput(Element):
    type: Literal["number_input"]
    is_decimal_allowed: bool
    placeholder: Placeholder | None = None
    initial_value: Numeral | None = None
    min_value: Numeral | None = None
    max_value: Numeral | None = None
    focus_on_load: bool = False

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if float(self.min_value or "-inf") > float(self.max_value or "inf"):
            raise ValueError("min_value must not exceed max_value")
        return self


class FileInput(Element):
    type: Literal["file_input"]
    filetypes: list[str] = []
    max_files: int = Field(default=10, ge=1, le=10)


Pickers = StaticSelect | RadioButtons | Checkboxes | Datepicker | UsersSelect
Interactive = Annotated[Button | Overflow | Pickers, BY_TYPE]
Fillable = Annotated[TextInput | NumberInput | FileInput | Pickers, BY_TYPE]
