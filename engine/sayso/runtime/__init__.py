"""The runtime: advances runs, performs effects, recovers after a crash and keeps time."""
