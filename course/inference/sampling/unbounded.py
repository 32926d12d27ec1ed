"""A model in coordinates that have no bounds: logits inside a box, and logs beside a wall."""

import numpy as np
from scipy import special

from course.inference.model import Model
from course.support.checks import Array


class Unbounded:
    """The same posterior as a density of u, where each u runs over the whole line."""

    def __init__(self, model: Model) -> None:
        self.model = model
        has_low, has_high = np.isfinite(model.bounds).T
        self.boxed = np.flatnonzero(has_low & has_high)
        self._walled = np.flatnonzero(has_low ^ has_high)
        self._wall = np.where(has_low, model.low, model.high)[self._walled]
        self._inwards = np.where(has_low, 1.0, -1.0)[self._walled]
        self._low, self._high = model.bounds[self.boxed].T
        self._width = self._high - self._low
        x, self.start = model.start, model.start.copy()
        self.start[self._walled] = np.log(self._inwards * (x[self._walled] - self._wall))
        self.start[self.boxed] = np.log((x[self.boxed] - self._low) / (self._high - x[self.boxed]))

    def __call__(self, u: Array) -> Array:
        """The log density at each row of u, and NaN where the model fails."""
        x, log_jacobian = self.bounded(u)
        return forgiving(self.model, x) + log_jacobian

    def checked(self, u: Array) -> Array:
        """The log density at u, or at each of its rows. Where the model fails it is an error."""
        x, log_jacobian = self.bounded(u)
        return self.model(np.atleast_2d(x)).reshape(u.shape[:-1]) + log_jacobian

    def bounded(self, u: Array) -> tuple[Array, Array]:
        """The parameters as the student wrote them, and ln |dx/du| up to a constant."""
        x, log_jacobian = u.copy(order="K"), np.zeros(u.shape[:-1])
        if len(self._walled):
            x[..., self._walled] = self._wall + self._inwards * np.exp(u[..., self._walled])
            log_jacobian += u[..., self._walled].sum(axis=-1)
        if len(self.boxed):
            logit = u[..., self.boxed]
            near = 1 / (1 + np.exp(np.abs(logit)))  # measuring from the nearer end keeps its digits
            gap = self._width * near
            x[..., self.boxed] = np.where(logit < 0, self._low + gap, self._high - gap)
            log_jacobian += np.log(near * (1 - near)).sum(axis=-1)
        return x, log_jacobian

    def gradient(self, u: Array, by_x: Array) -> Array:
        """The gradient of the log density by u, from the model's gradient by x."""
        by_u, walled, boxed = by_x.copy(), (..., self._walled), (..., self.boxed)
        if len(self._walled):
            by_u[walled] = by_x[walled] * self._inwards * np.exp(u[walled]) + 1
        if len(self.boxed):
            share = special.expit(u[boxed])
            by_u[boxed] = by_x[boxed] * self._width * share * (1 - share) + 1 - 2 * share
        return by_u


def forgiving(model: Model, points: Array) -> Array:
    """The log density at each row, but NaN in place of an error.

    Tuning and checks try points far beyond the posterior, where a sound model may fail in any way.
    """
    try:
        values = model.unchecked(points)
    except Exception:
        if len(points) == 1:
            return np.array([np.nan])
        return np.concatenate([forgiving(model, half) for half in np.array_split(points, 2)])
    return np.where(values < np.inf, values, np.nan)
