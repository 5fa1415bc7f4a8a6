"""Lessons that the git history already holds: reverts, and commits that explain why."""
