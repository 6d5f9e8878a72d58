import pytest

import sayso
from tests.kit.definitions import settings, step, workflow

HOOK = {"webhook": "github", "secret": "orgconfig:hook"}
NEEDS_ID = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}


@pytest.mark.parametrize(
    ("trigger", "message"),
    [
        (HOOK | {"secret": "hunter2"}, "must be orgconfig:KEY"),
        (HOOK | {"secret": "orgconfig:a hunter2"}, "must be orgconfig:KEY"),
        (HOOK | {"webhook": "gitlab"}, "'github'"),
        (HOOK | {"when": None}, "is blank"),
        (HOOK | {"requested_by": None}, "is blank"),
        (HOOK | {"when": {"equal": ["@input.a", 1]}}, "has @body and @headers"),
        (HOOK | {"input": {"id": "@headers.Authorization"}}, "may carry a credential"),
        (HOOK | {"input": {"id": "orgconfig:hook"}}, "is a secret"),
        (HOOK | {"input": {"name": "@body.a"}}, "does not give the input 'id'"),
        (HOOK | {"input": "text"}, "should be a mapping"),
        (HOOK | {"cron": "* * * * *"}, "exactly one of"),
        ({"corn": "* * * * *"}, "Did you mean 'cron'"),
        ({"cron": "* * * * * *"}, "five fields"),
        ({"cron": "0 9 * * 8"}, "Bad day-of-week"),
        ({"cron": "0 9 30 2 *"}, "Bad day-of-month"),
        ({"cron": "0 9 * * *", "timezone": "New_York"}, "America/New_York"),
        ({"cron": "0 9 * * *"}, "each needs a default"),
        ({"slack": ["mention"]}, "does not give the input 'id'"),
        ({"slack": ["reaction"]}, "'mention', 'dm' or 'shortcut'"),
    ],
)
def test_a_mistaken_trigger_is_refused_with_its_cause(trigger, message):
    flow = workflow(step("slack_post", text="Hi"), inputs=NEEDS_ID, triggers=[trigger])
    with pytest.raises(sayso.SaysoError) as caught:
        sayso.Config.of(settings(), definitions=[flow])
    assert message in str(caught.value) and "triggers[0]" in str(caught.value)
    assert "hunter2" not in str(caught.value)
