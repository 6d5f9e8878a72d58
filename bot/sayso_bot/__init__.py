"""The service around the engine: Slack, HTTP, the terminal and the demo."""
