"""`sayso hook`. It imports only the standard library, so that it starts in milliseconds."""
