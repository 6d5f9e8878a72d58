"""The full-text index of runs: FTS5 on SQLite, and a `tsvector` on PostgreSQL."""
