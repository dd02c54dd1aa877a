"""Regressors on windows of a series. They share their features and their multi-step strategy."""
