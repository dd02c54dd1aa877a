"""What a user may write. Nothing here imports numpy, so a spec is checked at once."""
