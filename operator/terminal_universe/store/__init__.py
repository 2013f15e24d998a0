"""What outlives a process: blobs, journals and records."""
