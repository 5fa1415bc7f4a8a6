"""Memory in git: commits, merges, reviews and history."""
