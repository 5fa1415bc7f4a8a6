"""The memory record and its rules, independent of where memories are stored."""
