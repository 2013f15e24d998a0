"""Shell semantics: what a command line read and wrote, told from its text and its output alone."""
