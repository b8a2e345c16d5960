"""Libraries that only some models need."""

from collections.abc import Iterator
from contextlib import contextmanager

from find3d_ros.errors import ModelError


@contextmanager
def needs_extra(extra: str, user: str = "This model") -> Iterator[None]:
    """Turns a failed import into a ModelError that names the extra to install."""
    try:
        yield
    except ImportError as error:
        raise ModelError(f"{user} needs {error.name}. In a clone, run `pip install '.[{extra}]'`.") from error
