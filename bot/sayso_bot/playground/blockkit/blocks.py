"""The blocks and views that the playground draws, with the limits of Slack."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from .elements import BY_TYPE, Fillable, Id, Interactive, Plain, Shape, Text, require_unique, up_to


class Span(Shape):
    style: dict[Literal["bold", "italic", "strike", "code"], bool] = Field(default={})


class TextSpan(Span):
    type: Literal["text"]
    text: str = Field(min_length=1)


class LinkSpan(Span):
    type: Literal["link"]
    url: Annotated[str, up_to(3000)]
    text: str = ""


class UserSpan(Span):
    type: Literal["user"]
    user_id: Id


class GroupSpan(Span):
    type: Literal["usergroup"]
    usergroup_id: Id


class ChannelSpan(Span):
    type: Literal["channel"]
    channel_id: Id


class BroadcastSpan(Span):
    type: Literal["broadcast"]
    range: Literal["here", "channel", "everyone"]


class DateSpan(Span):
    type: Literal["date"]
    timestamp: int
    format: str
    fallback: str = ""


AnySpan = TextSpan | LinkSpan | UserSpan | GroupSpan | ChannelSpan | BroadcastSpan | DateSpan


class RichSection(Shape):
    type: Literal["rich_text_section"]
    elements: list[Annotated[AnySpan, BY_TYPE]] = Field(min_length=1)


class RichQuote(Shape):
    type: Literal["rich_text_quote"]
    elements: list[Annotated[AnySpan, BY_TYPE]] = Field(min_length=1)
    border: Literal[0, 1] = 0


class RichPreformatted(Shape):
    type: Literal["rich_text_preformatted"]
    elements: list[Annotated[TextSpan | LinkSpan, BY_TYPE]] = Field(min_length=1)
    border: Literal[0, 1] = 0


class RichList(Shape):
    type: Literal["rich_text_list"]
    style: Literal["bullet", "ordered"]
    elements: list[RichSection] = Field(min_length=1)
    indent: int = Field(default=0, ge=0, le=8)
    offset: int = Field(default=0, ge=0)
    border: Literal[0, 1] = 0


class Block(Shape):
    block_id: Id | None = None


class RichText(Block):
    type: Literal["rich_text"]
    elements: list[Annotated[RichSection | RichQuote | RichPreformatted | RichList, BY_TYPE]] = (
        Field(min_length=1)
    )


class Section(Block):
    type: Literal["section"]
    text: Text | None = None
    fields: list[Annotated[Text, up_to(2000)]] = Field(default=[], min_length=1, max_length=10)
    accessory: Interactive | None = None
    expand: bool = False

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.text and not self.fields:
            raise ValueError("needs text or fields")
        return self


class Header(Block):
    type: Literal["header"]
    text: Annotated[Plain, up_to(150)]


class Context(Block):
    type: Literal["context"]
    elements: list[Text] = Field(min_length=1, max_length=10)


class Actions(Block):
    type: Literal["actions"]
    elements: list[Interactive] = Field(min_length=1, max_length=25)

    @model_validator(mode="after")
    def _has_distinct_ids(self) -> Self:
        require_unique("action_id", (element.action_id for element in self.elements))
        return self


class Divider(Block):
    type: Literal["divider"]


class Input(Block):
    type: Literal["input"]
    label: Annotated[Plain, up_to(2000)]
    element: Fillable
    hint: Annotated[Plain, up_to(2000)] | None = None
    optional: bool = False


AnyBlock = Annotated[Section | Header | Context | Actions | Divider | Input | RichText, BY_TYPE]


class Layout(Shape):
    blocks: list[AnyBlock]

    @model_validator(mode="after")
    def _has_distinct_ids(self) -> Self:
        require_unique("block_id", (block.block_id for block in self.blocks))
        return self


def _without_file_inputs(blocks: list[AnyBlock]) -> list[AnyBlock]:
    if any(isinstance(each, Input) and each.element.type == "file_input" for each in blocks):
        raise ValueError("file_input is supported only in modals")
    return blocks


class MessageLayout(Layout):
    blocks: list[AnyBlock] = Field(max_length=50)

    _no_files = field_validator("blocks")(_without_file_inputs)


class ViewLayout(Layout):
    blocks: list[AnyBlock] = Field(max_length=100)
    private_metadata: Annotated[str, up_to(3000)] | Literal[""] = ""
    callback_id: Id | Literal[""] = ""
    external_id: Id | Literal[""] = ""


class HomeLayout(ViewLayout):
    type: Literal["home"]

    _no_files = field_validator("blocks")(_without_file_inputs)


class ModalLayout(ViewLayout):
    type: Literal["modal"]
    title: Annotated[Plain, up_to(24)]
    submit: Annotated[Plain, up_to(24)] | None = None
    close: Annotated[Plain, up_to(24)] | None = None
    clear_on_close: bool = False
    notify_on_close: bool = False

    @model_validator(mode="after")
    def _can_be_submitted(self) -> Self:
        if not self.submit and any(isinstance(block, Input) for block in self.blocks):
            raise ValueError("needs submit, as it has an input block")
        return self
