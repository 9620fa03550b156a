"""The seeded company generator."""
