"""A whole configuration, from a folder or from Python."""

import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Self

from sayso.actions.base import Action
from sayso.actions.python import PythonAction, code_version, declaration, from_file, is_action
from sayso.actions.registry import SOURCES, kind_of, parse_written
from sayso.actions.source import SEPARATOR, Source
from sayso.base.errors import Invalid, Problem
from sayso.base.limits import Limits
from sayso.base.specs import parse
from sayso.base.values import Json, JsonObject, fingerprint, plain
from sayso.config import unresolved
from sayso.config.catalog import Catalog, Deferred, Written
from sayso.config.checks import lacking, problems_of, tool_problems
from sayso.config.documents import Document, open_document
from sayso.config.policy_checks import policy_problems
from sayso.config.settings import Settings
from sayso.config.tool_sources import SYNCED_SUFFIX, SourceFile
from sayso.kinds.definition import Definition
from sayso.kinds.registry import parse_definition
from sayso.policies.policy import DEFAULT_POLICY, inherit

SETTINGS_FILE = "sayso.yaml"
_DATA = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Config:
    settings: Settings
    catalog: Catalog
    functions: dict[str, Callable[..., Json]]
    stand_in: Callable[[Action], Action] = field(default=lambda action: action)
    """What is performed in an action's place, once its gate has let a call pass. Tests set it."""
    code: dict[str, str] = field(default_factory=dict)
    """For each Python action, a hash of its file as that was when it was loaded."""

    @classmethod
    def load(cls, folder: Path | str) -> "Config":
        """Read a configuration folder, or raise `Invalid` with all its problems."""
        folder = Path(folder)
        builder = _Builder.in_folder(folder)
        for path in _files(folder / "actions", (*_DATA, ".py")):
            builder.read_actions(Document(path))
        for path in _files(folder / "workflows", (*_DATA, ".sns")):
            with builder.collecting(open_document(path)) as found:
                builder.add_definition(found.read(builder.settings.limits), found)
        return builder.finish()

    @classmethod
    def load_settings(cls, folder: Path) -> "Config":
        """Without actions and definitions. That is enough to read runs, which pin their own."""
        builder = _Builder.in_folder(folder)
        return cls(builder.settings, builder.catalog(), {})

    @classmethod
    def of(
        cls,
        settings: JsonObject,
        *,
        actions: Iterable[JsonObject | Callable[..., Json]] = (),
        definitions: Iterable[JsonObject] = (),
    ) -> "Config":
        """The same from Python values. An action is its JSON, or a function."""
        builder = _Builder.begin(settings)
        for action in actions:
            builder.add_action(action, None)
        for definition in definitions:
            builder.add_definition(definition, None)
        return builder.finish()


@dataclass
class _Builder:
    settings: Settings
    policies: JsonObject
    actions: dict[str, Written[Action]] = field(default_factory=dict)
    definitions: dict[str, Written[Definition]] = field(default_factory=dict)
    sources: dict[str, Written[Source]] = field(default_factory=dict)
    to_check: dict[str, list[str]] = field(default_factory=dict)
    """The actions of each source that its file says something about."""
    functions: dict[str, Callable[..., Json]] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
    documents: dict[str, Document | None] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    broken: list[Document] = field(default_factory=list)
    settings_file: Document | None = None

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        document = Document(folder / SETTINGS_FILE)
        if not document.path.exists():
            raise Invalid(
                f"There is no {document.path}. Run `sayso init`, or name your folder with --config."
            )
        with document.blamed():
            return replace(cls.begin(document.read(Limits())), settings_file=document)

    @classmethod
    def begin(cls, source: Json) -> Self:
        settings = parse(Settings, source)
        if problems := unresolved.in_settings(settings):
            raise Invalid(problems)
        written, default = source["policies"], source["policies"][DEFAULT_POLICY]
        return cls(settings, {name: inherit(default, own) for name, own in written.items()})

    @contextmanager
    def collecting(self, document: Document) -> Iterator[Document]:
        try:
            with document.blamed():
                yield document
        except Invalid as error:
            self.problems += error.problems
            self.broken.append(document)

    def read_actions(self, document: Document) -> None:
        with self.collecting(document):
            if document.path.suffix.lower() != ".py":
                self.add_action(document.read(self.settings.limits), document)
                return
            for function in marked_functions(document.path):
                try:
                    self.add_action(from_file(function), document)
                except Invalid as error:
                    source = f"{document.path}:{function.__code__.co_firstlineno}"
                    self.problems += [replace(each, source=source) for each in error.problems]
                    self.broken.append(document)

    def add_action(
        self, given: JsonObject | Callable[..., Json], document: Document | None
    ) -> None:
        source = self.copy(declaration(given) if callable(given) else given)
        if kind_of(source) in SOURCES:
            self.add_source(
                SourceFile.of(source, document.path.parent if document else None), document
            )
            return
        action = parse_written(source)
        if isinstance(action, PythonAction) and not callable(given):
            raise Invalid("A Python action is a function marked @sayso.action, in a .py file.")
        self.register(action.action_name, document)
        self.actions[action.action_name] = Written(source, action)
        if callable(given):
            self.functions[action.action_name] = given
            self.code[action.action_name] = code_version(given)

    def add_source(self, file: SourceFile, document: Document | None) -> None:
        offers = file.read()
        if problems := list(file.idle_rules(offers)):
            raise Invalid(problems)
        self.register(file.name, document)
        self.sources[file.name], self.to_check[file.name] = file.written, []
        for tool, name, action in file.actions(offers):
            self.register(name, document)
            self.actions[name] = action
            if file.names_arguments(tool):
                self.to_check[file.name].append(name)

    def add_definition(self, given: JsonObject, document: Document | None) -> None:
        source = self.copy(given)
        definition = parse_definition(source)
        self.register(definition.name, document)
        self.definitions[definition.name] = Written(source, definition)

    def copy(self, source: Json) -> Json:
        return plain(source, "The definition", self.settings.limits, "definition_bytes")

    def register(self, name: str, document: Document | None) -> None:
        if name in self.documents:
            where = f" in {other.path}" if (other := self.documents[name]) else ""
            raise Invalid(f"The name {name!r} is already used{where}. Choose another.")
        self.documents[name] = document

    def catalog(self) -> Catalog:
        parsed = self.settings.policies
        policies = {name: Written(each, parsed[name]) for name, each in self.policies.items()}
        return Catalog(self.actions, self.definitions, policies, self.sources)

    def finish(self) -> Config:
        catalog = self.catalog()
        # A lookup's action may be in a file that failed to load.
        if found := [] if self.broken else list(policy_problems(catalog)):
            self.problems += self.settings_file.locate(found) if self.settings_file else found
        for name, document in self.documents.items():
            if isinstance(self.actions.get(name), Deferred):
                continue
            lost = lacking(catalog.definition(name), catalog) if name in self.definitions else []
            if any(
                broken.mentions(each.partition(SEPARATOR)[0])
                for each in lost
                for broken in self.broken
            ):
                continue  # A file that failed to load would be reported again by all that use it.
            found = problems_of(name, catalog, self.settings.limits) or [
                problem
                for tool in self.to_check.get(name, [])
                for problem in tool_problems(tool, catalog, self.settings.limits)
            ]
            self.problems += (
                document.locate(found) if document else [replace(p, source=name) for p in found]
            )
        if self.problems:
            raise Invalid(self.problems)
        return Config(self.settings, catalog, self.functions, code=self.code)


def source_files(folder: Path, limits: Limits) -> Iterator[SourceFile]:
    """Without the rest of the configuration, which may name tools that are not synced yet."""
    for document in map(Document, _files(folder / "actions", _DATA)):
        with document.blamed():
            if kind_of(source := document.read(limits)) in SOURCES:
                yield SourceFile.of(source, document.path.parent)


def python_files(folder: Path) -> list[Path]:
    return _files(folder / "actions", (".py",))


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = [path for path in folder.glob("*") if not path.name.startswith((".", "_"))]
    for path in found:
        if path.name.lower().endswith(tuple(f"{suffix}.txt" for suffix in suffixes)):
            raise Invalid(f"{path}: An editor has added .txt. Rename it to {path.stem}.")
    found = [path for path in found if not path.name.endswith(SYNCED_SUFFIX)]
    return sorted(path for path in found if path.suffix.lower() in suffixes)


def marked_functions(path: Path) -> list[Callable[..., Json]]:
    name = f"sayso_actions_{fingerprint(str(path.resolve()))[:8]}_{path.stem}"
    loader = SourceFileLoader(name, str(path))  # Unnamed, there would be none for `.PY`.
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        # Compiled afresh: cached bytecode can hide an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except BaseException as error:  # Also sys.exit(), which must not end the service.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None) or 1
        problem = Problem(f"{type(error).__name__}: {error}", source=f"{path}:{line}")
        raise Invalid([problem]) from None
    return list(dict.fromkeys(filter(is_action, vars(module).values())))
