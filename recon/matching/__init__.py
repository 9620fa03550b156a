"""The matcher: one named .sql file a step, and the code that runs them."""
