"""Connecting coding agents: their MCP entries, skills and hooks."""
