"""All SQL, behind verbs of the domain."""
