"""A model's columns, for any kind of answer.

An answer depends on a few numbers in log-odds, its *channels*. Two choices have one. Categories have one for each
label. A rating has one for the sound, and others for how the listener spaces the scale's points. Each coefficient
belongs to one channel and multiplies one of the design's columns:

    channel u in condition c = Σ over the coefficients j of channel u of  design column[c, base j] · coefficient j.
"""

from copy import copy

import numpy as np


class Columns:
    """`matrix` is shaped (conditions, columns). `base`, `channel` and `is_spacing` describe each column.

    `mean`, `covariance`, `slope` and `information` also take further axes in front, such as one for sessions.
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
        # The channels that depend on the sound share their columns, so they are worked on together.
        self._kept = kept_matrix = design_matrix[:, kept]
        self._sounds, self._first_spacing = sound_channels, sound_channels * len(kept)
        # With many channels and few columns, it is quicker to multiply the columns by each other once and for all.
        self._pairs: np.ndarray | None = None
        if len(kept) <= sound_channels**2:
            self._pairs = (kept_matrix[:, :, None] * kept_matrix[:, None, :]).reshape(len(kept_matrix), -1)

    def __len__(self) -> int:
        return len(self.base)

    def at(self, conditions: np.ndarray) -> "Columns":
        """The same columns, for these conditions alone."""
        other = copy(self)
        other.matrix, other._kept = self.matrix[conditions], self._kept[conditions]
        other._pairs = None if self._pairs is None else self._pairs[conditions]
        return other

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
        kept, sounds, first = self._kept, self._sounds, self._first_spacing
        (conditions, width), front, channels = kept.shape, of_coefficients.shape[:-2], self._membership.shape[1]
        blocks = of_coefficients[..., :first, :first].reshape(*front, sounds, width, sounds, width).swapaxes(-3, -2)
        if self._pairs is None:
            within = np.vecdot(kept @ blocks, kept)
        else:
            within = blocks.reshape(*front, sounds**2, width**2) @ self._pairs.T
        across = kept @ of_coefficients[..., :first, first:].reshape(*front, sounds, width, channels - sounds)

        covariance = np.empty((*front, conditions, channels, channels))
        covariance[..., :sounds, :sounds] = np.moveaxis(within.reshape(*front, sounds, sounds, conditions), -1, -3)
        covariance[..., :sounds, sounds:] = across.swapaxes(-3, -2)
        covariance[..., sounds:, :sounds] = covariance[..., :sounds, sounds:].mT
        covariance[..., sounds:, sounds:] = of_coefficients[..., None, first:, first:]
        return covariance

    def independent_covariance(self, variances: np.ndarray) -> np.ndarray:
        """The same for uncorrelated coefficients, such as the differences between listeners."""
        by_channel = self.matrix**2 @ (variances[:, None] * self._membership)
        return np.asarray(by_channel[:, :, None] * np.eye(by_channel.shape[1]))

    def gradient(self, slopes: np.ndarray) -> np.ndarray:
        """Slopes by the channels, shaped (conditions, outputs, channels), as slopes by the coefficients."""
        return np.asarray(slopes[:, :, self.channel] * self.matrix[:, None, :])

    def slope(self, by_channel: np.ndarray) -> np.ndarray:
        """Slopes by the channels, shaped (conditions, channels), as their sum's slope by each coefficient."""
        return np.asarray(np.vecdot(self.matrix.T @ by_channel, self._membership))

    def information(self, of_channels: np.ndarray) -> np.ndarray:
        """That about the coefficients, summed over conditions. `of_channels` is shaped like `covariance`'s result."""
        kept, sounds, first = self._kept, self._sounds, self._first_spacing
        (conditions, width), front = kept.shape, of_channels.shape[:-3]
        of_sounds = of_channels[..., :sounds, :sounds].reshape(*front, conditions, sounds**2).mT
        blocks = (kept.T * of_sounds[..., None, :]) @ kept if self._pairs is None else of_sounds @ self._pairs
        blocks = blocks.reshape(*front, sounds, sounds, width, width).swapaxes(-3, -2)
        across = kept.T @ of_channels[..., :sounds, sounds:].swapaxes(-3, -2)

        information = np.empty((*front, len(self), len(self)))
        information[..., :first, :first] = blocks.reshape(*front, first, first)
        information[..., :first, first:] = across.reshape(*front, first, len(self) - first)
        information[..., first:, :first] = information[..., :first, first:].mT
        information[..., first:, first:] = of_channels[..., sounds:, sounds:].sum(axis=-3)
        return information
