"""One reader for each source of records."""
