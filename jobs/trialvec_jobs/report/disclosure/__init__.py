"""What may leave the store about patients. `smallest` is always the setting `smallest_count`."""
