"""The web console. It only reads, and only through a `Session`."""
