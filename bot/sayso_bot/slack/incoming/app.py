"""The Bolt app: which listener takes which payload."""

import os
import re

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.values import JsonObject
from sayso.interface import Engine
from sayso_bot.slack.incoming import buttons
from sayso_bot.slack.incoming.clicked_cards import ClickedCards
from sayso_bot.slack.incoming.clicks import Clicks
from sayso_bot.slack.incoming.commands import Commands
from sayso_bot.slack.incoming.dialogs import Dialogs
from sayso_bot.slack.incoming.grants import Grants
from sayso_bot.slack.incoming.home import Home
from sayso_bot.slack.incoming.listeners import Listener, Listeners
from sayso_bot.slack.incoming.messages import Messages
from sayso_bot.slack.incoming.replies import Replies
from sayso_bot.slack.incoming.review_list import ReviewList
from sayso_bot.slack.incoming.start_form import StartForm
from sayso_bot.slack.incoming.words import WordStarts
from sayso_bot.slack.sender import SlackSender
from sayso_bot.slack.views import grants, listening, modals, review_list, run_messages
from sayso_bot.slack.views.pending import REFRESH
from sayso_bot.slack.views.presenter import Presenter


def bolt_app(
    engine: Engine,
    client: AsyncWebClient,
    presenter: Presenter,
    sender: SlackSender,
    home: Home,
    listeners: Listeners,
    signing_secret: str | None,
) -> AsyncApp:
    workspace = presenter.workspace

    async def authorize() -> AuthorizeResult:
        """Known since start-up. Bolt would otherwise ask Slack inside the first click's 3 s."""
        return AuthorizeResult(
            enterprise_id=workspace.enterprise_id,
            team_id=workspace.team_id,
            bot_token=client.token,
            bot_user_id=workspace.bot_user_id,
            bot_id=workspace.bot_id,
        )

    # With this and its secret set, Bolt would switch to OAuth, and refuse our `authorize`.
    os.environ.pop("SLACK_CLIENT_ID", None)
    app = AsyncApp(
        name="sayso", client=client, signing_secret=signing_secret or "", authorize=authorize
    )
    replies = Replies(client, presenter.directory)
    clicks = Clicks(engine, presenter, replies, home, ClickedCards(engine, sender, replies))
    commands = Commands(engine, presenter, replies)
    # Any name, so that a second deployment can be installed as /sayso-staging.
    app.command(re.compile(".*"))(listeners.tracked(commands.on_command))
    app.view(modals.START)(listeners.tracked(StartForm(engine, replies).on_submit))
    dialogs = Dialogs(engine, replies)
    starts = WordStarts(engine, presenter, replies)
    messages = Messages(engine, replies, dialogs, starts)
    for event in ("message", "app_mention"):
        app.event(event, middleware=[messages.take])(listeners.tracked(messages.reply))
    app.message_shortcut(re.compile(".*"))(listeners.tracked(starts.on_shortcut))
    lists = ReviewList(engine, replies)
    app.view(review_list.MARKED)(listeners.tracked(lists.on_marked))
    app.view(review_list.CHECKED)(listeners.tracked(lists.on_checked))
    app.view(grants.SUBMIT)(listeners.tracked(Grants(engine, replies).on_submit))
    by_prefix: dict[str, Listener] = {
        f"{listening.PICK}:": starts.on_pick,
        f"{run_messages.CHOICE}:": dialogs.on_choice,
        REFRESH: clicks.on_refresh,
        review_list.PREFIX: lists.on_action,
        grants.REVOKE: buttons.listener(engine, replies, buttons.revoke),
        run_messages.RETRY: buttons.listener(engine, replies, buttons.retry),
    }
    for prefix, listener in by_prefix.items():
        app.action(re.compile(f"^{prefix}"))(listeners.tracked(listener))
    # No two may match one click: if the first is slow to acknowledge, Bolt runs the second too.
    app.action(re.compile(f"^(?!{'|'.join(by_prefix)})"))(listeners.tracked(clicks.on_click))

    async def on_answer(ack: AsyncAck, body: JsonObject, view: JsonObject) -> None:
        await clicks.on_submit(ack, body, view)
        await lists.uncovered(body, view)

    app.view(modals.ANSWER)(listeners.tracked(on_answer))
    app.event("app_home_opened")(listeners.tracked(home.on_opened))
    return app
