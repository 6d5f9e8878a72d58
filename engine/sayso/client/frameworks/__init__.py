"""One module for each agent framework: what its paused run waits for, and what it resumes with.

A framework is imported only inside the function that needs it.
"""
