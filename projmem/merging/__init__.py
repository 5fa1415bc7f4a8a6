"""Merging two versions of a store, and settling conflicts."""
