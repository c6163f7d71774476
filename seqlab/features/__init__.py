"""Tokens to integer attributes, shared by every model."""
