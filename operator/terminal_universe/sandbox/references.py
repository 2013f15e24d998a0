"""Image references."""


def repository(reference: str) -> str:
    """Without its tag or digest."""
    name = reference.partition("@")[0]
    return name.rpartition(":")[0] if ":" in name.rpartition("/")[2] else name


def pinned(reference: str, digests: list[str]) -> str:
    """A registry's digest for it, among the `name@digest` that a runtime knows. A loaded image has none."""
    name = repository(reference)
    for known in digests:
        known_name, at, digest = known.partition("@")
        if at and "@" not in reference and f"/{known_name}".endswith(f"/{name}") and not name.startswith("localhost/"):
            return f"{name}@{digest}"
    return reference
