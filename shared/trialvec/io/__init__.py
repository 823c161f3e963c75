"""Reading users' files, and writing files that are safe for them to open."""
