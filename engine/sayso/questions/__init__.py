"""Questions: who may answer, when an answer settles one, and how people are chased."""
