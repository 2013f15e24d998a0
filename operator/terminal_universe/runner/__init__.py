"""The private Python and pytest that run a verifier inside a sandbox."""
