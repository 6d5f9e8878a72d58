"""One YAML or JSON file, read as plain JSON, with line numbers for its problems."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode
from ruamel.yaml.tokens import BlockEntryToken, FlowEntryToken, ScalarToken, ValueToken

from sayso.base.errors import Invalid, LimitPassed, Place, Problem
from sayso.base.json_faults import json_fault
from sayso.base.limits import Limits
from sayso.base.values import Json, plain, read_number, without_repeats
from sayso.base.yaml_reader import check_depth, yaml_reader

_TIGHT_COMMENT = re.compile(r"(?<=\S)[ \t]+(#\w[\w-]{0,80})")
_IN_CURLY_QUOTES = re.compile(r"[“”„][^“”\"]*[“”\"]?|‘.*’")
_NOT_WORDS = re.compile(r"([\d.]+[smhdw]?|true|false)$")
_UNQUOTED_HINT = 'Put it in quotes, like "@input.amount" or "{{input.amount}}".'


@dataclass(frozen=True)
class Document:
    path: Path

    def read(self, limits: Limits) -> Json:
        with self.blamed():
            limits.check(
                "definition_bytes", self.path.stat().st_size, "The file has too many bytes"
            )
            try:
                return plain(self._parse(), "The file", limits, "definition_bytes")
            except RecursionError:
                depth = limits.json_depth
                raise LimitPassed("The file is nested too deeply", "json_depth", depth) from None

    def text(self) -> str:
        try:
            return self.path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise self._at_line(1, "The file is not UTF-8. Save it as UTF-8.") from None

    def mentions(self, name: str) -> bool:
        try:
            return name == self.path.stem or name in re.findall(r"[\w-]+", self.text())
        except (Invalid, OSError):
            return True

    def _data(self) -> str:
        return self.text()

    def _parse(self) -> Json:
        text = self._data()
        try:
            if self.path.suffix.lower() == ".json":
                return json.loads(text, parse_float=read_number, object_pairs_hook=without_repeats)
            check_depth(text)
            self._refuse_misread_values(text)
            return yaml_reader().load(text)
        except json.JSONDecodeError as error:
            raise self._at_line(error.lineno, f"This is not JSON: {json_fault(error)}") from None
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or str(error).splitlines()[0]
            raise self._syntax_error(mark.line + 1 if mark else 1, f"Bad YAML: {cause}.") from None
        except (TypeError, ValueError) as error:
            raise Invalid(f"The file cannot be read: {error}.") from None

    def _refuse_misread_values(self, text: str) -> None:
        """Without a word, YAML would cut `Ticket #12`, and keep the quotes of `“production”`."""
        suspect = _TIGHT_COMMENT.search(text) or re.search("[“”„‘]", text)
        for token in yaml_reader().scan(text) if suspect else []:
            unquoted = isinstance(token, ScalarToken) and token.plain
            if unquoted and _IN_CURLY_QUOTES.fullmatch(token.value):
                message = (
                    "The value is in curly quotes, which YAML keeps as text. Use straight ones."
                )
                raise self._at_line(token.start_mark.line + 1, message)
            is_words = unquoted and not _NOT_WORDS.match(token.value)
            cut = _TIGHT_COMMENT.match(text, token.end_mark.index)
            if cut and (
                is_words or isinstance(token, ValueToken | BlockEntryToken | FlowEntryToken)
            ):
                raise self._at_line(
                    token.end_mark.line + 1,
                    f"YAML reads {cut[1]} as a comment. Put the value in quotes. "
                    "If it is a comment, put a space after the #.",
                )

    def _syntax_error(self, line: int, message: str) -> Invalid:
        if pasted := re.search(r"^[ -]*\w+:\u00a0", text := self._data(), re.MULTILINE):
            message = "A no-break space follows the colon. Type a plain one."
            return self._at_line(text.count("\n", 0, pasted.start()) + 1, message)
        written = "".join(text.splitlines()[line - 1 : line])
        if re.search(r"[“”‘’]", written):
            message += " The line has curly quotes; use straight ones."
        elif written.startswith("```"):
            message += " The line is a Markdown fence. Remove it."
        elif re.search(r"(^|[:\[,-])\s*(@|\{\{)", written):
            message += f" A value cannot start with @ or {{{{. {_UNQUOTED_HINT}"
        elif re.match(r"\s*[\t\u00a0]", written):
            message += " Indent with plain spaces, not tabs or no-break spaces."
        elif "mapping values are not allowed" in message:
            message += " Check its indentation, and put a value that holds a colon in quotes."
        return self._at_line(line, message)

    def _at_line(self, line: int, message: str) -> Invalid:
        return Invalid([Problem(message, source=f"{self.path}:{line}")])

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give any problem raised inside this file's name and line."""
        try:
            yield
        except Invalid as error:
            raise Invalid(self.locate(error.problems)) from None
        except LimitPassed as error:
            raise Invalid([Problem(str(error), source=str(self.path))]) from None
        except OSError as error:
            raise Invalid([Problem(f"{error.strerror}.", source=str(self.path))]) from None

    def locate(self, problems: Iterable[Problem]) -> list[Problem]:
        return [
            problem
            if problem.source.startswith(str(self.path))
            else replace(problem, source=f"{self.path}:{self._line(problem.at)}")
            for problem in problems
        ]

    def _line(self, at: Place) -> int:
        try:
            # JSON is YAML too, once its tabs are gone.
            node = yaml_reader().compose(self._data().replace("\t", " ")) if at else None
        except YAMLError:
            return 1
        line = 0
        for part in at:
            if isinstance(node, SequenceNode) and isinstance(part, int) and part < len(node.value):
                node = node.value[part]
                line = node.start_mark.line
            elif isinstance(node, MappingNode):
                for key, value in node.value:
                    if key.value == part:
                        node, line = value, key.start_mark.line
        return line + 1


class ScriptDocument(Document):
    """A `.sns` file. It is named after the file, and its `#:` comments hold settings, as YAML."""

    def _data(self) -> str:
        lines = self.text().split("\n")
        return "\n".join(line[2:] if line.startswith("#:") else "" for line in lines)

    def _parse(self) -> Json:
        if not isinstance(settings := super()._parse() or {}, dict):
            raise Invalid("Lines that start with #: hold settings, like `#: policy: large`.")
        return {"name": self.path.stem, **settings, "script": self.text()}

    def _line(self, at: Place) -> int:
        return int(at[1]) if at[:1] == ("script",) and at[1:] else super()._line(at)


def open_document(path: Path) -> Document:
    return ScriptDocument(path) if path.suffix.lower() == ".sns" else Document(path)
