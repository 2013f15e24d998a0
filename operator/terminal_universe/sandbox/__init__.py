"""One sandbox protocol, and its launchers."""
