"""The stages, from a spec to its results folder."""
