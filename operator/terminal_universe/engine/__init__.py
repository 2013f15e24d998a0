"""Drives resources to their endings, on a cluster and on a laptop alike."""
