"""The bridges. They run inside the editors, on the standard library and each editor's own API."""
