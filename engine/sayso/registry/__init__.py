"""What is configured or registered now: definitions, actions, secrets, keys and tables."""
