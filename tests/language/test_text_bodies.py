"""A value in a body that is written as XML or as a form stays text."""

from urllib.parse import parse_qsl
from xml.etree import ElementTree

from sayso.language.request_bodies import RequestTemplate
from tests.kit.definitions import step, workflow

VALUE = "é \"R&D\" 'x' ]]></b><admin/>&to=2+2%"


def body(written):
    return RequestTemplate({"body": written}).render({"v": VALUE})["body"]


def test_xml_gets_the_value_in_text_attributes_and_cdata():
    written = """<a x="{{v}}" y='{{v}}'><b><![CDATA[{{v}}]]></b><c>{{v}}</c></a>\n"""
    root = ElementTree.fromstring(body(written))
    assert [*root.attrib.values(), *(each.text for each in root)] == [VALUE] * 4


def test_a_form_gets_the_value_as_one_field():
    assert parse_qsl(body("note={{v}}&to=1")) == [("note", VALUE), ("to", "1")]


def test_other_text_is_left_as_it_is():
    for written in ("Note: {{v}}", "{{v}}", "<@U1> said <{{v}}>", "a = {{v}}"):
        assert body(written) == written.replace("{{v}}", VALUE)


async def test_another_kind_of_action_gets_its_body_as_it_is(rig):
    async def mail(body: str):
        return body

    await rig.up(workflow(step("mail", body="total={{input.sum}}")), actions=[mail])
    assert (await rig.start(sum="1 & 2")).result == "total=1 & 2"
