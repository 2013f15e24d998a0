"""The kinds and the stored documents, as pydantic models."""
