"""The engine, and the one interface through which Slack, HTTP and the terminal use it."""
