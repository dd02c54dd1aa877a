"""Exponential smoothing and its kin: ETS, Theta and Croston."""
