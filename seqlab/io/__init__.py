"""Files: one format a module, and the model file."""
