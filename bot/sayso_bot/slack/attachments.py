"""Puts the whole text of a cut card into its thread, as a file."""

import logging
from dataclasses import dataclass

from slack_sdk.errors import SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.values import JsonObject, fingerprint
from sayso_bot.slack.errors import FAILURES, failure_of
from sayso_bot.slack.rate_limits import RateLimits, TooSoon

log = logging.getLogger(__name__)

SCOPE = "files:write"
"""Optional: Review… shows the same text, so no answer depends on the file."""
_ATTEMPTS, _RETRY_SECONDS = 3, 60


@dataclass(frozen=True)
class Attachments:
    client: AsyncWebClient
    rate_limits: RateLimits

    async def attach(self, text: str, name: str, receipt: JsonObject) -> float | None:
        """Upload it once, and note that in the receipt. Returns the seconds until another try."""
        version, channel = fingerprint(text), receipt["channel"]
        if receipt.get("file") == version:
            return None
        try:
            self.rate_limits.take("upload", channel, urgent=True)
            await self.client.files_upload_v2(
                channel=channel,
                thread_ts=receipt.get("thread_ts", receipt["ts"]),
                content=text,
                filename=f"{name}.txt",
                title="The whole question" + ", as edited" * ("file" in receipt),
            )
        except TooSoon as wait:  # Not passed on, or cards would wait behind a file.
            return wait.seconds
        except (*FAILURES, SlackRequestError) as error:
            if (failure := failure_of(error)).retry_after is not None:
                return self.rate_limits.limited("upload", failure.retry_after).seconds
            log.warning("Slack did not take the file of %s %s", name, failure)
            receipt["failed_uploads"] = receipt.get("failed_uploads", 0) + 1
            if receipt["failed_uploads"] < _ATTEMPTS:
                return _RETRY_SECONDS
        receipt["file"] = version
        return None
