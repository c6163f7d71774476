"""A model's options are dataclass fields, read and set as scikit-learn expects."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from seqlab.errors import OptionError


def number(default: Any, low: float, high: float = np.inf, *, whole: bool = False) -> Any:
    """An option from `low` up to but not including `high`."""
    return field(default=default, metadata={"range": (low, high, whole)})


def choice(default: Any, *choices: str) -> Any:
    return field(default=default, metadata={"choices": choices})


@dataclass(eq=False, repr=False, kw_only=True)
class Options:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self)}

    def set_params(self, **options: Any) -> Self:
        for name in options.keys() - self.get_params().keys():
            raise OptionError(f"{type(self).__name__} has no option {name!r}. It has {', '.join(self.get_params())}.")
        vars(self).update(options)
        return self

    def _check_options(self) -> None:
        for option in fields(self):
            name, value = option.name, getattr(self, option.name)
            if value is None and option.default is None:
                continue
            if "choices" in option.metadata and value not in option.metadata["choices"]:
                raise OptionError(f"{name} is {value!r}. Choose from {', '.join(option.metadata['choices'])}.")
            if "range" in option.metadata:
                low, high, whole = option.metadata["range"]
                if not (isinstance(value, Integral if whole else Real) and low <= value < high):
                    limits = f"{low} or more" + (f" and under {high}" if high < np.inf else "")
                    raise OptionError(f"{name} is {value!r}. It must be a {'whole ' * whole}number, {limits}.")

    def __repr__(self) -> str:
        changed = [option.name for option in fields(self) if repr(getattr(self, option.name)) != repr(option.default)]
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r:.80}' for name in changed)})"
