"""A password in a URL is masked wherever it is shown, and the rest of the URL stays readable."""

import pytest

from sayso.base.masking import for_display
from tests.kit.definitions import step, workflow


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("postgresql+asyncpg://app:hunter2@db/x", "postgresql+asyncpg://app:[secret]@db/x"),
        ("redis://:hunter2@cache:6379", "redis://:[secret]@cache:6379"),
        ("amqp://app:1234@[::1]:5672", "amqp://app:[secret]@[::1]:5672"),
        ("mysql://app@eu:p@ss:w%2F$@db/a@b", "mysql://app@eu:[secret]@db/a@b"),
        ("postgres://app:2024#Secret@db/x", "postgres://app:[secret]#[secret]@db/x"),
        ("postgres://app:7/Secret@db/x", "postgres://app:[secret]/[secret]@db/x"),
        ("https://app:ab/cd@example.com", "https://app:[secret]/[secret]@example.com"),
        ("mysql://app:#ab/cd@db", "mysql://app:#[secret]/[secret]@db"),
        ("Engine(ftp://a:b@c), ftp://d:e@f", "Engine(ftp://a:[secret]@c), ftp://d:[secret]@f"),
        ("jdbc:mysql://db/x?Password=hunter2&ssl=1", "jdbc:mysql://db/x?Password=[secret]&ssl=1"),
        ("sqlserver://db;user=a;pwd=hunter2;x=1", "sqlserver://db;user=a;pwd=[secret];x=1"),
        ("curl http://a:$(reboot)@b", "curl http://a:[secret]([secret])@b"),
    ],
)
def test_the_password_is_masked(text, shown):
    assert (for_display(text), for_display(shown)) == (shown, shown)


@pytest.mark.parametrize(
    "text",
    [
        "https://example.com:8443/users/a@example.com",
        "https://example.com:443#@example.org",
        "https://example.com?to=a:b@example.org",
        "git+ssh://git@github.com:stranger/pkg@main",
        "docker://nginx:1.25@sha256:abcd",
        "http://localhost:8080/users/a@example.com",
        "postgres://db:5432/shop?user=app@eu",
        "http://[::1]:80/@a",
        "ssh://git@example.com:22/repo",
        '{"url":"http://example.com:80","to":"a@example.com"}',
        "http://example.com:80 a@example.com",
        pytest.param("://a:" * 100_000, id="long"),
    ],
)
def test_a_url_without_a_password_is_left_alone(text):
    assert for_display(text) == text


async def test_the_card_masks_it_and_the_call_gets_it(bot):
    url = "postgresql://app:hunter2@db/shop"
    await bot.up(
        workflow(step("PbotApproval", comment="{{input.url}}"), step("do", what="@input.url"))
    )
    await bot.start(url=url)
    assert "app:[secret]@db/shop" in bot.card().content
    await bot.click("Approve")
    assert (bot.done, "hunter2" in str(bot.slack.calls)) == ([url], False)
