"""Models that are sums of named parts: BSTS and additive models."""
