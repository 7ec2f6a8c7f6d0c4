"""`serve`: the operations over JSON-RPC 2.0."""
