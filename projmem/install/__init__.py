"""Setting projmem up in a repository and in agent clients."""
