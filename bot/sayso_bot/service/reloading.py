"""Takes up a changed configuration, once it checks out."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sayso.base.errors import Invalid
from sayso.base.threads import in_own_thread
from sayso.base.values import fingerprint, shorten
from sayso.config.config import Config, python_files
from sayso.interface import Engine
from sayso_bot.service.trial_import import require_importable
from sayso_bot.slack import checks
from sayso_bot.slack.directory import SlackDirectory

log = logging.getLogger(__name__)


class Source:
    """A configuration folder, and how it looked when it was last read."""

    def __init__(self, folder: Path, adapt: Callable[[Config], Config] = lambda config: config):
        self.folder, self.adapt, self.read_at = folder, adapt, ""

    def load(self) -> Config:
        self.read_at = self.stamp()
        return self.adapt(Config.load(self.folder))

    def stamp(self) -> str:
        """It follows links, which is how mounted folders are swapped."""
        folder, found = self.folder, []
        for path in sorted(
            [folder / "sayso.yaml", *folder.glob("actions/*"), *folder.glob("workflows/*")]
        ):
            if not path.name.startswith((".", "_")):
                with suppress(OSError):
                    found.append([str(path), path.stat().st_mtime_ns, path.stat().st_size])
        return fingerprint(found)


class Reloader:
    def __init__(self, engine: Engine, directory: SlackDirectory, source: Source) -> None:
        self._engine, self._directory, self._source = engine, directory, source
        self._seen = self._judged = source.read_at

    async def sweep(self) -> None:
        """Only once the files have been still for a sweep, or half a file could drop a gate."""
        now, before = await asyncio.to_thread(self._source.stamp), self._seen
        self._seen = now
        if now != before or now == self._judged:
            return
        try:
            if (config := await self._load(now)) is None:
                return
            if problems := await checks.channel_problems(config, self._directory):
                raise Invalid(problems)
        except Invalid as error:
            await self._report(now, error)
        else:
            if await asyncio.to_thread(self._source.stamp) != now:
                return
            self._engine.reconfigure(config)
            log.info("Reloaded %s", self._source.folder)
            await checks.warn_of_people(config, self._directory)
        self._judged = now

    async def _load(self, stamp: str) -> Config | None:
        """None if the files change meanwhile, so that a fix does not wait behind a hang."""

        async def load() -> Config:
            await require_importable(await asyncio.to_thread(python_files, self._source.folder))
            return await in_own_thread(self._source.load)

        loading = asyncio.create_task(load())
        try:
            while not (await asyncio.wait([loading], timeout=1))[0]:
                if await asyncio.to_thread(self._source.stamp) != stamp:
                    return None
            return loading.result()
        finally:
            loading.cancel()
            await asyncio.wait([loading])

    async def _report(self, key: str, error: Invalid) -> None:
        text = f"The configuration is wrong, so sayso keeps the last good one.\n{error}"
        log.error("%s", text)
        await self._engine.alert(f"config:{key}", shorten(text, 2_000))
