"""What all answers share: they never change, they keep their notes, and they are not numbers."""

import copy
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NoReturn, Self, TypeAlias

import numpy as np

from course.support.checks import Array

Notes: TypeAlias = Callable[[], list[str]]  # a function, since notes can be slow to work out


class Immutable:
    """Re-running a cell must not change an answer, so attributes are set only once."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self):
            raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")
        super().__setattr__(name, value)


class Answer(Immutable):
    """What is known about one parameter or several, with any reasons to distrust it."""

    proper = True
    _notes: Notes = list

    @property
    def notes(self) -> list[str]:
        """Reasons to distrust this answer, in plain words. Answers made from it keep them."""
        return self._notes()

    def with_notes(self, notes: Notes) -> Self:
        """A copy whose notes are those that the function `notes` gives.

        >>> from course import Beta
        >>> Beta(4, 2).with_notes(lambda: ["From a pilot study."]).hdr(0.9)
        90% HDR: [0.3952, 0.9575]
        From a pilot study.
        """
        noted = copy.copy(self)
        vars(noted)["_notes"] = notes
        return noted

    def made_from(self, *sources: "Answer") -> Self:
        """A copy that has the notes of `sources`."""
        return self.with_notes(partial(notes_of, sources))

    def require_proper(self) -> None:
        """Refuse to go on with an improper prior."""
        if not self.proper:
            raise ValueError(
                f"the prior {self} is improper: with no finite integral it has no probabilities, "
                "moments, draws or predictions. Update it, and ask the posterior instead."
            )

    def _refuse_arithmetic(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            f"a {type(self).__name__} is a whole distribution, so arithmetic, comparisons and "
            "numpy do not apply to it. Write instead:\n"
            "  for a number: answer.mean(), answer.probability(low=0), answer.expect(function)\n"
            "  for an array: answer.sample(10_000), or answer.values if it is made of draws\n"
            "  for a function of it: answer.transform(transforms.log), or transforms.linear(2, 1)\n"
            "  for parameters of one result: result.derive(lambda a, b: a - b), result.to_frame()\n"
            "  for separate answers: Independent(a=first, b=second).derive(lambda a, b: a - b)"
        )

    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = __neg__ = __abs__ = _refuse_arithmetic
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = __float__ = _refuse_arithmetic
    __lt__ = __le__ = __gt__ = __ge__ = __matmul__ = __round__ = _refuse_arithmetic
    __array__ = __array_ufunc__ = __array_function__ = _refuse_arithmetic


def notes_of(answers: Iterable[Answer]) -> list[str]:
    """The notes of several answers, each only once."""
    return list(dict.fromkeys(note for answer in answers for note in answer.notes))


def plain(values: Any) -> Any:
    """An array as it is, but one value as a Python number, which shows more simply."""
    values = np.asarray(values)
    return values if values.ndim else values.item()


def one_by_one(values: Array) -> Iterable[Any]:
    """The entries of an array, as they are handed to a student's function.

    Integers become Python's, which never overflow, and rows are copies that may be edited.
    """
    return values.tolist() if values.ndim == 1 and values.dtype.kind == "i" else values.copy()
