"""The `tu` command."""
