"""Random choices among arbitrary objects, which NumPy would first turn into arrays."""

from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def shuffled(rng: Generator, options: Sequence[T]) -> list[T]:
    return [options[index] for index in rng.permutation(len(options))]
