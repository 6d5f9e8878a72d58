"""Agents: a ReAct loop on native tool calls."""
