"""Dynamic programming on arrays of scores. Nothing here knows of words, DNA or models."""
