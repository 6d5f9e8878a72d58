"""Advances runs, and makes their calls."""
