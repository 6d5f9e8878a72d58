"""Workflows: steps written as data, with filters, loops and approvals."""
