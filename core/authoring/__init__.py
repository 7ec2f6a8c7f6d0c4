"""For plugin authors: `plugins new`, `plugins check`, and the reference of hooks."""
