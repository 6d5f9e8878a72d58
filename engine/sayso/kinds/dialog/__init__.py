"""Dialogs: a model collects facts from one person, step by step."""
