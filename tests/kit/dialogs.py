"""Dialogs, and a model's turns in them."""

from tests.kit.servers import call, turn


def task(*steps, id="flow", **more):
    return {"id": id, "steps": [{"goal": f"Do {each['id']}", **each} for each in steps], **more}


def dialog(*steps, **more):
    return {"context": {"task": task(*steps, tool={"name": "submit"})}, **more}


def says(text="Yes?"):
    return turn(text=text, finish="stop")


def submit(**inputs):
    return turn(call("submit", **inputs))


NAME = {"id": "NAME", "inputs": [{"name": "name"}]}


def routed(condition):
    return dialog({"id": "A", "next": [{"id": "A", "if": condition}]})
