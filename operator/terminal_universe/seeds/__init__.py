"""What is done with seeds before a sandbox is needed: choosing, merging, and finding their real repository."""
