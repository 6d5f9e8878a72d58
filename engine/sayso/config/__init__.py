"""The configuration: settings, and the catalog of actions and definitions."""
