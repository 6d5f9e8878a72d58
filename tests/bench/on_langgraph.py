"""The approval cycle on LangGraph, with its SQLite saver and synchronous durability."""

import operator
import os
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Annotated, TypedDict

import harness
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt


class State(TypedDict, total=False):
    request: dict
    answer: dict


class Growing(TypedDict):
    chunks: Annotated[list, operator.add]


async def nothing(_):
    return {}


async def review(_):
    return {"answer": interrupt("Approve?")}


async def add_chunk(_):
    return {"chunks": [os.urandom(512).hex()]}


class LangGraph:
    def __init__(self, saver, database):
        self.saver, self.database = saver, database
        self.info = {"peer": f"langgraph {version('langgraph')}", "db": "WAL/FULL"}
        nodes = [("first", nothing), ("review", review), ("last", nothing)]
        self.graph = StateGraph(State).add_sequence(nodes).add_edge(START, "first").compile(saver)

    async def call(self, graph, given, id):
        settings = {"configurable": {"thread_id": id}, "recursion_limit": 10**5}
        return await graph.ainvoke(given, settings, durability="sync")

    async def start(self, id):
        await self.call(self.graph, {"request": harness.INPUT}, id)

    async def resume(self, id):
        return (await self.call(self.graph, Command(resume=harness.ANSWER), id))["answer"]

    async def grow(self, steps):
        graph = StateGraph(Growing).add_node(add_chunk).add_edge(START, "add_chunk")
        graph.add_conditional_edges(
            "add_chunk", lambda x: END if len(x["chunks"]) == steps else "add_chunk"
        )
        return len((await self.call(graph.compile(self.saver), {"chunks": []}, "grow"))["chunks"])

    def stored_bytes(self):
        return harness.size_of(self.database)


@asynccontextmanager
async def opening(database, _):
    async with AsyncSqliteSaver.from_conn_string(database) as saver:
        await saver.setup()
        yield LangGraph(saver, database)


harness.main(opening)
