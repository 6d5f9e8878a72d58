from pathlib import Path

import pytest

from sayso.kinds.script.compiler import compile_script
from sayso.kinds.script.errors import ScriptError
from tests.kinds.script.generator import Generator
from tests.kinds.script.kit import ours, reference

PROGRAMS = Path(__file__).with_name("programs.txt").read_text().split("\n---\n")


@pytest.mark.parametrize("number", range(len(PROGRAMS)))
def test_a_program_prints_what_the_reference_prints_even_if_always_reloaded(number):
    source = PROGRAMS[number] + "\n"
    assert ours(source) == ours(source, reloading=True) == reference(source)


def test_so_do_generated_programs():
    clean = 0
    for seed in range(150):
        source = Generator(seed).program()
        expected = reference(source)
        assert ours(source, reloading=seed < 25) == expected, source
        clean += expected[1]
    assert clean > 100


def test_async_agents_take_turns_in_the_order_in_which_they_were_started():
    agents = "".join(f'async agent {name}: print("{name}")\nstart({name})\n' for name in "abc")
    assert ours(f'{agents}print("main")') == ("main\na\nb\nc\n", True)


def test_a_file_from_windows_is_the_same_program():
    assert ours('\ufeffif true:\r\n    print("""a\r\nb""")\r\n') == ("a\nb\n", True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('import python "os"', "`import python` is not supported"),
        ("import helpers", "`import` of other files"),
        ("from helpers import f", "`import` of other files"),
        ('persistent memory m: "a.db"', "`persistent memory` is not supported"),
        ('test "it works": nil', "`test` blocks are not supported"),
        ('connect_mcp("a", "b", [])', "`connect_mcp` is not supported"),
        ('ask_with_tools("a", [])', "`ask_with_tools` is not supported"),
        ('model m = inference("anthropic")', '"anthropic" is not supported'),
        ('model m = inference("openai", api_key_env: "HOME")', "`api_key_env` is not"),
        ("elif x: nil", "Write `else if`"),
        ("x += 1", "no +="),
        ("print('a')", "double quotes"),
        ("print(“a”)", "curly"),
        ('print("a)', "not closed"),
        ("\tx = 1", "not tabs"),
        ("if x", "colon missing"),
        ("x = 1)", "Did not expect ')'"),
        ("break", "outside any loop"),
        ("reversible action a(): nil", "needs a `rollback:` block"),
        ("x = " + "-" * 5_000 + "1", "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_not_supported_or_not_the_language_is_named_with_its_line(line, cause):
    with pytest.raises(ScriptError) as raised:
        compile_script(f"x = 1\n{line}\n")
    assert (cause in raised.value.cause, raised.value.line) == (True, 2), raised.value
