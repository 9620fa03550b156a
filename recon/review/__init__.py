"""People's work on a run: decisions, adjustments, suggestions, patterns and the fee audit."""
