"""The kinds of definition. Each is a pure state machine, with no I/O."""
