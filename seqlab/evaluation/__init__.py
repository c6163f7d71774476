"""Scores for models and their predictions."""
