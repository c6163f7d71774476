"""For the API reference. A model's docstring gets its parameters when it is imported, so the source lacks them."""

import inspect

import griffe


class LiveDocstrings(griffe.Extension):
    def on_class_instance(self, *, cls, agent, **_):
        is_public = cls.docstring and "Examples" in cls.docstring.value
        if is_public and ".encoder." not in cls.path:  # Importing those would need PyTorch.
            cls.docstring.value = inspect.getdoc(griffe.dynamic_import(cls.path))
