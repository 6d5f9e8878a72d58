"""Actions: the tools that steps and models can call. `registry.KINDS` lists their kinds."""
