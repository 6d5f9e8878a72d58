"""The far ends that tests stand in for, and the rigs that run the real parts against them."""
