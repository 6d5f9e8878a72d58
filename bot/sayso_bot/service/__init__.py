"""The running service: its wiring, log, metrics and reloading."""
