"""The model protocol, and one adapter for each family of models."""
