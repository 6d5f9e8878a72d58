"""What callers can make happen: starting, asking, talking and cancelling."""
