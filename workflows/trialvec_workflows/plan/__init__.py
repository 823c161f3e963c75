"""From an experiment to a plan of tasks."""
