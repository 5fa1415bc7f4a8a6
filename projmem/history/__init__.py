"""A store as git has it: at a commit, in the index, and over time."""
