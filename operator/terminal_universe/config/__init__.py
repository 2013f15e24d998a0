"""Settings: one typed tree, read from a file or from Helm values."""
