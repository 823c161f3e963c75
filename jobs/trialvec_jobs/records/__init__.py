"""A source of patient records to the record tables."""
