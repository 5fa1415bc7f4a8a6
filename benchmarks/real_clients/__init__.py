"""Real agent clients, run against a scripted stand-in for the model."""
