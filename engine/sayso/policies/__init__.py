"""Pure rules: who may answer, when an answer settles a question, and when people are chased."""
