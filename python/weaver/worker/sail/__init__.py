"""Sail, and what makes it answer as Spark does."""
