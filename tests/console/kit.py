"""The console over plain HTTP."""

import asyncio
import html
import re
from typing import NamedTuple

from sayso_bot.console.signing_in import COOKIE


class Page(NamedTuple):
    status: int
    html: str
    headers: dict

    @property
    def text(self):
        """As a person reads it."""
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())

    def link(self, label):
        found = re.search(rf'href="([^"]*)"[^>]*>{re.escape(label)}<', self.html)
        return html.unescape(found[1])


class Visitor:
    def __init__(self, bot, token=""):
        self.bot, self.token = bot, token

    async def __call__(self, path="", method="GET", headers=None, **more):
        headers = {"Cookie": f"{COOKIE}={self.token}"} | (headers or {})
        path = "/console" + path.removeprefix("/console")
        sending = self.bot.http.request(
            method, path, headers=headers, allow_redirects=False, **more
        )
        async with sending as response:
            if COOKIE in response.cookies:
                self.token = response.cookies[COOKIE].value
            return Page(response.status, await response.text(), response.headers)

    async def until(self, path, text):
        """For what is worked out in the background."""
        async with asyncio.timeout(30):
            while text not in (page := await self(path)).text:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        return page


async def link_for(bot, who):
    reply = await bot.type("console", who)
    assert reply.only_for == who
    return reply.blocks[0]["elements"][0]["elements"][0]["url"]


async def signed_in(bot, who):
    sign_ins = bot.engine.sign_ins
    return Visitor(bot, await sign_ins.accept(await sign_ins.offer(who)))
