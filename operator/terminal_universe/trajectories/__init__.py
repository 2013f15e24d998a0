"""One reader for each format, giving one event stream."""
