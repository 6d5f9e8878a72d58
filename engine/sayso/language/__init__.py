"""What definitions are written in: references, conditions, schemas and schedules."""
