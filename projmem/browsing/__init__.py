"""The data that the browse page shows."""
