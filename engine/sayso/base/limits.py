"""How large things may get. Each is a setting under `limits`, and is named when it is passed."""

from pydantic import Field, PositiveFloat, PositiveInt

from sayso.base.errors import LimitPassed
from sayso.base.specs import Spec

MIB = 1024 * 1024


class Limits(Spec):
    definition_bytes: PositiveInt = MIB
    value_bytes: PositiveInt = 16 * MIB
    webhook_bytes: PositiveInt = 2 * MIB
    json_depth: PositiveInt = 64
    child_depth: PositiveInt = 10
    foreach_items: PositiveInt = 10_000
    foreach_concurrency: PositiveInt = 50
    concurrent_calls: PositiveInt = 200
    matcher_rows: PositiveInt = 100_000
    table_rows: PositiveInt = 100_000
    table_cells: PositiveInt = 3_000_000
    table_bytes: PositiveInt = 32 * MIB
    table_unpacked_bytes: PositiveInt = 128 * MIB
    table_seconds: PositiveFloat = 30
    run_effects: PositiveInt = 100_000
    run_open_questions: PositiveInt = 1_000
    run_bytes: PositiveInt = 256 * MIB
    agent_turns: PositiveInt = 1_000
    agent_tools: PositiveInt = 128
    calls_per_turn: PositiveInt = 64
    observation_chars: PositiveInt = 16_000
    comment_chars: PositiveInt = 2_000
    comments_per_person: PositiveInt = 10
    comment_turns: PositiveInt = 4
    dialog_moves: PositiveInt = 50
    script_steps: PositiveInt = 5_000_000
    script_depth: PositiveInt = 1_000
    script_bytes: PositiveInt = 16 * MIB
    script_integer_bits: int = Field(8_192, ge=64, le=14_000)
    action_seconds: PositiveFloat = 30
    model_seconds: PositiveFloat = 120
    regex_seconds: PositiveFloat = 1
    compute_seconds: PositiveFloat = 10
    compute_bytes: PositiveInt = 512 * MIB
    shutdown_seconds: PositiveFloat = 25
    takeover_seconds: PositiveFloat = 15
    starts_per_person: PositiveInt = 60
    starts_per_key: PositiveInt = 6_000

    def check(self, limit: str, amount: float, what: str) -> None:
        if amount > (allowed := getattr(self, limit)):
            raise LimitPassed(what, limit, allowed)
