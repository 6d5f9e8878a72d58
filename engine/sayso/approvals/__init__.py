"""Gates, questions, answers and reminders, as they are read and committed."""
