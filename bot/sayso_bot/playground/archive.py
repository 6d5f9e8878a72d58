"""The file that lets messages and Home tabs outlast the process."""

import asyncio
import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from .protocol import Json
from .surfaces import Surface

S = TypeVar("S", bound=Surface)


class Archive:
    """An append-only log of JSON lines, in which the last line for a key wins."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._written = self._synced = 0
        self.restored: dict[str, Json] = _compact(path) if path else {}

    def write(self, key: str, value: Json | None) -> None:
        if self._path:
            with self._path.open("a") as file:
                file.write(_line(key, value))
            self._written += 1

    async def sync(self) -> None:
        """Wait until all that was written is on the disk."""
        written = self._written
        if self._path and written > self._synced:
            await asyncio.to_thread(_fsync, self._path)
            self._synced = max(self._synced, written)


class Shelf(Generic[S]):
    """The part of an archive that holds one type of surface."""

    def __init__(self, archive: Archive, type: type[S]) -> None:
        self._archive = archive
        self._type = type
        self._prefix = f"{type.__name__}/"

    def restore(self) -> list[S]:
        saved = [v for key, v in self._archive.restored.items() if key.startswith(self._prefix)]
        return list(map(TypeAdapter(self._type).validate_python, saved)) if saved else []

    def put(self, key: str, surface: S) -> None:
        record = {field.name: getattr(surface, field.name) for field in fields(surface)}
        self._archive.write(self._prefix + key, record)

    def remove(self, key: str) -> None:
        self._archive.write(self._prefix + key, None)


def _line(key: str, value: Json | None) -> str:
    return json.dumps([key, value], default=sorted) + "\n"


def _compact(path: Path) -> dict[str, Json]:
    """Read the log, and rewrite it without the lines that later ones replaced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    # What follows the last newline is a write that a crash cut short, and was never confirmed.
    *lines, _ = path.read_bytes().split(b"\n")
    records = {key: value for key, value in dict(map(json.loads, lines)).items() if value}
    fresh = path.with_name(f"{path.name}.new")
    fresh.write_text("".join(_line(key, value) for key, value in records.items()))
    _fsync(fresh)
    fresh.replace(path)
    return records


def _fsync(path: Path) -> None:
    with path.open("a") as file:
        os.fsync(file.fileno())
