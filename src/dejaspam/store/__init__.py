"""What is kept, written once for SQLite and PostgreSQL."""
