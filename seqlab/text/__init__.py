"""Raw text to sentences of tokens."""
