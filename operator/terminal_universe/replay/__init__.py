"""Events in, initial workspace out. Nothing here executes anything."""
