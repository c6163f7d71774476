"""Optimisers, one a file. Each is a generator that improves a `Problem`'s weights in place and yields `Step`s."""
