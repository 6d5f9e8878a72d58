"""Reads a CSV or XLSX file as the rows of an input with `format: table`."""
