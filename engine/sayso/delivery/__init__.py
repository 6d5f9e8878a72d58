"""What is to be told to people and to other systems, and getting it there."""
