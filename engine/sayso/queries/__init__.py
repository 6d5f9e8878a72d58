"""What callers can read, and who may read it. Nothing here changes anything."""
