import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from sayso.base.errors import Invalid
from sayso_bot.console.site import PAGES
from sayso_bot.environment import Environment
from tests.console.kit import Visitor, link_for, signed_in
from tests.kit.definitions import GUEST, LEAD, REQUESTER, approval, workflow


@pytest.mark.both_databases
async def test_a_link_signs_in_once_by_a_post_and_signing_out_lasts(bot):
    await bot.up(workflow(approval()))
    url = await link_for(bot, REQUESTER)
    assert url.startswith(f"{bot.url}/console/sign-in?token=")
    path, form = url.removeprefix(bot.url), {"token": url.partition("=")[2]}
    for method in ("GET", "HEAD", "GET"):  # As previews and scanners do.
        preview = await Visitor(bot)(path, method)
        assert preview.status == 200 and "Set-Cookie" not in preview.headers
    assert "Sign in as Requester" in preview.text
    elsewhere = {"Origin": "https://elsewhere.example"}
    assert (await Visitor(bot)("/sign-in", "POST", elsewhere, data=form)).status == 403

    await bot.restart()
    rivals = [Visitor(bot) for _ in range(5)]
    tries = await asyncio.gather(*(each("/sign-in", "POST", data=form) for each in rivals))
    assert sorted(each.status for each in tries) == [303, 401, 401, 401, 401]
    (cookie,) = (each.headers["Set-Cookie"] for each in tries if each.status == 303)
    assert {"HttpOnly", "SameSite=Lax", "Path=/console", "Max-Age=43200"} < set(cookie.split("; "))
    assert "Secure" not in cookie
    assert "used already" in (await Visitor(bot)(path)).text
    assert (await Visitor(bot, form["token"])()).status == 401

    await bot.restart()
    (visitor,) = (each for each in rivals if each.token)
    copy = Visitor(bot, visitor.token)
    assert (await visitor("/sign-out", "POST", elsewhere)).status == 403
    assert "No runs yet" in (await copy()).text
    assert (await visitor("/sign-out", "POST")).status == 303
    await bot.restart()
    assert (await copy()).status == 401


async def test_links_and_cookies_expire_and_end_with_membership(bot, tmp_path):
    await bot.up(workflow(approval()))
    assert "not a full member" in (await bot.type("console", GUEST)).content
    unused = (await link_for(bot, REQUESTER)).removeprefix(bot.url)
    stays, leaves = await signed_in(bot, REQUESTER), await signed_in(bot, LEAD)
    assert (await leaves()).status == 200
    people = bot.slack.workspace.users
    people[LEAD] = replace(people[LEAD], deleted=True)
    bot.clock.advance("60s")
    assert (await leaves()).status == 401

    bot.clock.advance("4m")
    assert (await Visitor(bot)(unused, "POST")).status == 401
    assert (await stays()).status == 200
    bot.clock.advance("11h55m")
    assert (await stays()).status == 401

    token = (await link_for(bot, REQUESTER)).partition("=")[2]
    with closing(sqlite3.connect(tmp_path / "sayso.db")) as database:
        (only,) = database.execute("SELECT * FROM marks WHERE scope = 'sign-ins'").fetchall()
    assert token not in str(only)


async def test_no_page_shows_anything_without_the_cookie_and_all_have_a_strict_policy(bot):
    await bot.up(workflow(approval("The secret plan?")))
    run, question = await bot.start(), await bot.question()
    paths = {"{slash:/?}": "", "/{other:.+}": "/nowhere"}
    operator, key = await signed_in(bot, LEAD), await bot.api()
    for pattern in PAGES:
        id = question.id if "questions" in pattern else run.id
        path = paths.get(pattern, pattern).replace("{id}", id).replace("{seq:[0-9]{1,9}}", "0")
        refused = await Visitor(bot, "0" * 64)(
            path, headers={"Authorization": f"Bearer {key.token}"}
        )
        assert refused.status == 401 and "/sayso console" in refused.text, path
        assert "secret plan" not in refused.html and run.id not in refused.html
        shown = await operator(path)
        assert shown.status == (404 if path == "/nowhere" else 200), path
        for page in (refused, shown):
            policy = page.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy and "unsafe" not in policy
            assert page.headers["Cache-Control"] == "no-store"
        assert (await operator(path, "POST")).status == 405


async def test_a_public_address_gives_secure_cookies_and_links_from_messages(bot):
    flows = workflow(approval()), workflow(approval("x" * 5_000), name="long")
    await bot.up(*flows)
    await bot.start("long")
    assert "/console" not in str([each.blocks for each in bot.slack.messages()])

    bot.public_url = "https://example.com/sayso"
    await bot.restart()
    await bot.type("run flow")
    long = await bot.start("long")
    drawn = str([each.blocks for each in bot.slack.messages()])
    for question in await bot.questions():
        linked = f"<https://example.com/sayso/console/questions/{question.id}|" in drawn
        assert linked == (question.root_id == long.id)
    (typed,) = await bot.runs(name="flow")
    assert f"<https://example.com/sayso/console/runs/{typed.id}|{typed.id}>" in drawn
    await bot.cancel(typed)
    assert f"/runs/{typed.id}|Timeline>" in str([each.blocks for each in bot.slack.messages()])

    path = (await link_for(bot, REQUESTER)).removeprefix(bot.public_url)
    done = await (visitor := Visitor(bot))(path, "POST", {"Origin": "https://example.com"})
    assert {"Secure", "Path=/sayso/console"} < set(done.headers["Set-Cookie"].split("; "))
    assert (await visitor()).link("Insights") == "/sayso/console/insights"


def test_the_public_address_is_taken_as_people_type_it(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for typed in ("https://example.com", " HTTPS://Example.com/ ", "https://example.com/console/"):
        monkeypatch.setenv("SAYSO_PUBLIC_URL", typed)
        assert Environment.read().sayso_public_url == "https://example.com"
    for typed in ("example.com", "https://example.com/?a=b", "https://a|b"):
        monkeypatch.setenv("SAYSO_PUBLIC_URL", typed)
        with pytest.raises(Invalid, match=r"SAYSO_PUBLIC_URL.*like https://"):
            Environment.read()
