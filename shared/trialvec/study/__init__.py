"""What a study is made of, as tables that the planner and every job read."""
