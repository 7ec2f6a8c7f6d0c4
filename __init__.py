"""wearwhere edits the people in photographs. Start from `wearwhere.core.Host`."""
