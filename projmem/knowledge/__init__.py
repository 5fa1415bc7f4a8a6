"""What a team knows beyond its memories: sources, dated facts, tunnels and the search log."""
