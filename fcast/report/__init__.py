"""The reports, drawn from the scores."""
