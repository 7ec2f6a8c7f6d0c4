"""The hookspecs, and the types that pass between plugins."""
