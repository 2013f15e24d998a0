"""Executable environments, verified tasks and training data from recorded agent trajectories."""
