"""A model's columns, for any kind of answer.

An answer depends on a few numbers in log-odds, its *channels*. Two choices have one. Categories have one for each
label. A rating has one for the sound, and others for how the listener spaces the scale's points. Each coefficient
belongs to one channel and multiplies one of the design's columns:

    channel u in condition c = Σ over the coefficients j of channel u of  design column[c, base j] · coefficient j.
"""

from functools import cached_property

import numpy as np


class Columns:
    """`matrix` is shaped (conditions, columns). `base`, `channel` and `is_spacing` describe each column.

    `mean`, `covariance` and `information` also take further axes in front, such as one for sessions, and keep them.
    """

    def __init__(self, design_matrix: np.ndarray, kept: np.ndarray, sound_channels: int, channels: int) -> None:
        """The channels that depend on the sound have the design's `kept` columns. The others have only its constant."""
        spacings = np.arange(sound_channels, channels)
        self.base = np.append(np.tile(kept, sound_channels), np.zeros_like(spacings))
        self.channel = np.append(np.repeat(np.arange(sound_channels), len(kept)), spacings)
        self.is_spacing = self.channel >= sound_channels
        self.matrix = design_matrix[:, self.base]
        self._design_columns = design_matrix.shape[1]
        self._membership = np.eye(channels)[self.channel]
        ends = np.searchsorted(self.channel, np.arange(channels + 1))
        self._spans = [slice(ends[channel], ends[channel + 1]) for channel in range(channels)]

    def __len__(self) -> int:
        return len(self.base)

    def spread_over(self, by_design_column: np.ndarray, *, spacing: float | bool) -> np.ndarray:
        """Values for the design's columns, along the last axis, repeated for the model's."""
        return np.where(self.is_spacing, spacing, by_design_column[..., self.base])

    def view(self, contrast: np.ndarray) -> np.ndarray:
        """The matrix from the coefficients to those of a weighted sum of channels, by the design's columns."""
        view = np.zeros((self._design_columns, len(self)))
        view[self.base, np.arange(len(self))] = contrast[self.channel]
        return view

    def mean(self, coefficients: np.ndarray) -> np.ndarray:
        """The channels, shaped (conditions, channels)."""
        return np.asarray(self.matrix @ (coefficients[..., None] * self._membership))

    def covariance(self, of_coefficients: np.ndarray) -> np.ndarray:
        """That of the channels, shaped (conditions, channels, channels)."""
        by_channel = [
            (self.matrix[:, span] @ of_coefficients[..., span, :] * self.matrix) @ self._membership
            for span in self._spans
        ]
        return np.stack(by_channel, axis=-2)

    def independent_covariance(self, variances: np.ndarray) -> np.ndarray:
        """The same for uncorrelated coefficients, such as the differences between listeners."""
        by_channel = self._squares @ (variances[:, None] * self._membership)
        return np.asarray(by_channel[:, :, None] * np.eye(len(self._spans)))

    def gradient(self, slopes: np.ndarray) -> np.ndarray:
        """Slopes by the channels, shaped (conditions, outputs, channels), as slopes by the coefficients."""
        return np.asarray(slopes[:, :, self.channel] * self.matrix[:, None, :])

    def information(self, of_channels: np.ndarray) -> np.ndarray:
        """That about the coefficients, summed over conditions. `of_channels` is shaped like `covariance`'s result."""
        by_channel = [
            self.matrix[:, span].T @ (self.matrix * of_channels[..., channel, self.channel])
            for channel, span in enumerate(self._spans)
        ]
        return np.concatenate(by_channel, axis=-2)

    @cached_property
    def _squares(self) -> np.ndarray:
        return self.matrix**2
