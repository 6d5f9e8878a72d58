"""`sayso demo`: the real service, wired to the playground and, if need be, a scripted model."""
