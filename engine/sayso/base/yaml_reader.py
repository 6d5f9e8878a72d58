"""YAML, read as the JSON that its author meant."""

import re
from contextlib import suppress
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent

from sayso.base.errors import Invalid
from sayso.base.values import Json, read_decimal

# Not 007, +1555, 0x1F, 1_000 or 7301e42, which YAML also reads as numbers.
_NUMBER = re.compile(r"0|-?[1-9]\d*|-?((0|[1-9]\d*)?\.\d+|[1-9](\.\d+)?[eE][+-]\d{1,2})")
_DEEPEST = 400


class _Constructor(SafeConstructor):
    def flatten_mapping(self, node: Any) -> Any:
        super().flatten_mapping(node)
        # Merging copies keys before they can be counted, so `<<` needs a bound of its own.
        if len(node.value) > 10_000:
            raise Invalid("A mapping has more than 10,000 keys.")

    def construct_number(self, node: Any) -> Json:
        """What would read differently as a number may be an identifier, so it stays text."""
        text = self.construct_scalar(node)
        return read_decimal(text) if _NUMBER.fullmatch(text) else text


_Constructor.add_constructor("tag:yaml.org,2002:int", _Constructor.construct_number)
_Constructor.add_constructor("tag:yaml.org,2002:float", _Constructor.construct_number)
# JSON has no dates, so they stay the text that was written.
_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


class _TextKeys(_Constructor):
    def flatten_mapping(self, node: Any) -> Any:
        super().flatten_mapping(node)
        for key, _ in node.value:
            key.tag = "tag:yaml.org,2002:str"


def yaml_reader() -> YAML:
    """For sayso's own files. The pure parser explains a mistake better."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    return yaml


def read_foreign_yaml(text: str) -> object:
    """A large file of someone else's: read by the parser in C, with a key such as 200 as text."""
    check_depth(text)
    yaml = YAML(typ="safe")
    yaml.Constructor = _TextKeys
    return yaml.load(text)


def check_depth(text: str) -> None:
    """Raises `RecursionError` at once, where the pure parser is slow and the one in C crashes."""
    depth = 0
    with suppress(YAMLError):  # Loading says what is wrong.
        for event in YAML(typ="safe").parse(text):
            depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
            if depth > _DEEPEST:
                raise RecursionError("it is nested too deeply")
