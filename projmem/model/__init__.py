"""The record and its rules. Nothing here knows where memories are kept."""
