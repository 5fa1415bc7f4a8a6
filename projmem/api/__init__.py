"""The one library that every front end calls."""
