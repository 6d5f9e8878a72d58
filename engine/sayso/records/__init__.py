"""The data that sayso stores and shows."""
