"""One resumable loop for every role, with its tools and prompts."""
