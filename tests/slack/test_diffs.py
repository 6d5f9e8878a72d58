from sayso_bot.slack.views.diffs import field_texts

LABEL = "old_string → new_string"


def test_a_diff_holds_every_line_of_both_texts():
    for old, new, diff in [
        ("a\nb\nc", "a\nB\nc", "  a\n- b\n+ B\n  c"),
        ("a", "a\n", "  a\n+ "),
        ("a\na", "a", "  a\n- a"),
        ("x", "y\n- x", "- x\n+ y\n+ - x"),
    ]:
        assert field_texts({"old_string": old, "new_string": new}) == [(LABEL, diff)]


def test_other_fields_stay_beside_the_diff():
    edit = {"new_string": "b", "old_string": "a", "replace_all": True}
    assert field_texts({"file_path": "f", "edits": [edit]}) == [
        ("file_path", "f"),
        (f"edits 1: {LABEL}", "- a\n+ b"),
        ("edits 1: replace_all", "true"),
    ]
    assert field_texts({"old_string": "a", "new_string": 1}) == [
        ("old_string", "a"),
        ("new_string", "1"),
    ]


async def test_a_card_sets_a_command_and_a_diff_apart_as_code(bot):
    await bot.up()
    fields = {"command": "rm  -r x", "old_string": "a", "new_string": "b"}
    await (await bot.api("run"))("POST /questions", {"question": "Go?", "fields": fields})
    parts = bot.card().blocks[0]["elements"]
    code = [x["elements"][0]["text"] for x in parts if x["type"] == "rich_text_preformatted"]
    assert code == ["rm  -r x", "- a\n+ b"]
