"""Files that people put into a form: uploading one, and the bot's download of it."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from aiohttp import web

from .protocol import Json, new_file_id
from .state import State
from .workspace import BOT_TOKEN

LARGEST_BYTES = 10 * 1024 * 1024


class FormFiles:
    def __init__(self, state: State) -> None:
        self._state = state
        self._kept: dict[str, tuple[Json, bytes]] = {}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/playground/files", self._upload),
            web.get("/playground/samples", self._samples),
            web.get("/slack/files/{id}", self._download),
        ]

    def upload(self, name: str, content: bytes) -> str:
        """Returns the id that a file input takes as its entry."""
        id = new_file_id()
        file = {
            "id": id,
            "name": name,
            "filetype": PurePath(name).suffix[1:].lower(),
            "size": len(content),
            "url_private": f"{self._state.origin}/slack/files/{id}",
        }
        self._kept[id] = (file, content)
        return id

    def looked_up(self, blocks: list[Json], entries: Mapping[str, Any]) -> dict[str, Any]:
        """The entries, with each file's record in place of its id."""
        inputs = [x for x in blocks if x.get("element", {}).get("type") == "file_input"]
        names = {name for each in inputs for name in (each["block_id"], each["label"]["text"])}
        return {
            name: [self._kept[id][0] for id in entry or []] if name in names else entry
            for name, entry in entries.items()
        }

    async def _upload(self, request: web.Request) -> web.Response:
        # Another site can make a browser post a form here, but not this type.
        if request.content_type != "application/octet-stream":
            raise web.HTTPUnsupportedMediaType
        try:
            content = await request.clone(client_max_size=LARGEST_BYTES).read()
        except web.HTTPRequestEntityTooLarge:
            return web.json_response({"error": "a file may have at most 10 MB"}, status=413)
        return web.json_response({"id": self.upload(request.query.get("name", ""), content)})

    async def _samples(self, request: web.Request) -> web.Response:
        return web.json_response(self._state.about.samples)

    async def _download(self, request: web.Request) -> web.Response:
        is_bot = request.headers.get("Authorization") == f"Bearer {BOT_TOKEN}"
        if not is_bot or "files:read" not in self._state.scopes:
            return web.Response(text="<h1>Sign in</h1>", content_type="text/html")
        if request.match_info["id"] not in self._kept:
            raise web.HTTPNotFound
        return web.Response(body=self._kept[request.match_info["id"]][1])
