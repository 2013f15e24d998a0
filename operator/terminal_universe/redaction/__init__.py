"""Secrets become stable placeholders."""
