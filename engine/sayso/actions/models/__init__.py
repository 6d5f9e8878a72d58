"""The model behind agents and `llm` actions."""
