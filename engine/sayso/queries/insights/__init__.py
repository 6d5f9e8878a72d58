"""Learning from the audit: figures, back-tests of a draft, and suggested tiers."""
