"""The types of step, one to a file. `step.STEP_TYPES` lists them."""
