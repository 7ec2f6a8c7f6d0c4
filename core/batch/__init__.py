"""`batch` and `compare`: many runs from one table."""
