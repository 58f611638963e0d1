"""The loopback test: how much later than its logged onset a sound comes back through a cable or a microphone.

Bursts of noise are played as a session's sounds are, and found in the recording by cross-correlation. A recorded frame
is timed by its arrival, because drivers' own times for inputs are unreliable. So the delay includes the input's.
"""

import time
from collections.abc import Callable, Sequence
from statistics import median, stdev
from typing import NamedTuple

import numpy as np
import soxr

from lingual_al.audio.inputs import Input, InputBlock
from lingual_al.audio.playback import Player
from lingual_al.errors import UserError

BURSTS = 12
LONGEST_DELAY_SECONDS = 0.5  # wireless headphones take up to about 0.3 s
LARGEST_SD_SECONDS = 0.005
_FEWEST_BURSTS = 9  # that must be whole, and found

_RATE = 16_000
_BURST_SECONDS = 0.1
_LOWEST_HZ, _HIGHEST_HZ = 500, 6000  # a band that any earphone and microphone carry
_BURST_PEAK = 0.25
_LEAST_PROMINENCE = 7  # of a peak over the median around it; the envelope of noise passes this once in 2 ** 49
_LONGEST_START_SECONDS = 5.0


class MeasuredDelay(NamedTuple):
    seconds: float  # the median over the bursts
    sd: float


def measure_delay(player: Player, device: Input, report: Callable[[int, int], object]) -> MeasuredDelay:
    """Takes about ten seconds. `report` hears how many bursts are done of how many, and may raise to cancel."""
    delays: list[float | None] = []  # for each burst that was played and recorded whole
    has_signal = False
    with player.recording(device) as blocks:
        deadline = time.monotonic() + _LONGEST_START_SECONDS
        while not blocks and time.monotonic() < deadline:
            report(0, BURSTS)
            time.sleep(0.02)
        for number in range(BURSTS):
            _check_output(player, was_muted=player.muted)
            burst = make_burst(number)
            first_block = len(blocks)
            playback = player.play(burst, _RATE)
            while not playback.finished or player.now() < (playback.end or 0) + LONGEST_DELAY_SECONDS:
                report(number, BURSTS)
                time.sleep(0.02)
            _check_output(player, was_muted=playback.was_muted)
            recorded = blocks[first_block:]
            if not recorded:
                raise UserError(f"{device.name} delivers no sound. Check that it is plugged in, or choose another.")
            has_signal = has_signal or any(block.samples.any() for block in recorded)
            if playback.onset is not None and not playback.dropouts and not any(b.follows_gap for b in recorded):
                arrival = arrival_of(burst, recorded, device.rate)
                delays.append(None if arrival is None else arrival - playback.onset)
    if not has_signal:
        raise UserError(
            f"{device.name} recorded only silence. Check that it is the right input and is not muted, "
            "and that the system's privacy settings allow the microphone."
        )
    return summarise(delays, device.name)


def make_burst(number: int) -> np.ndarray:
    """Each is different, so that a very late one cannot be taken for the next."""
    frames = round(_BURST_SECONDS * _RATE)
    hertz = np.fft.rfftfreq(frames, 1 / _RATE)
    is_in_band = (hertz >= _LOWEST_HZ) & (hertz <= _HIGHEST_HZ)
    phases = np.random.default_rng(number).uniform(0, 2 * np.pi, len(hertz))
    noise = np.fft.irfft(is_in_band * np.exp(1j * phases))
    return np.asarray(noise * _BURST_PEAK / np.abs(noise).max())


def arrival_of(burst: np.ndarray, blocks: Sequence[InputBlock], rate: int) -> float | None:
    """When the burst's first frame came in, on the channel where it is clearest. None if it is not there."""
    samples = soxr.resample(np.concatenate([block.samples for block in blocks]), rate, _RATE)
    prominence, frame = max(_best_match(burst, channel) for channel in samples.T)
    block_ends = np.cumsum([len(block.samples) for block in blocks]) / rate
    since_burst = block_ends - frame / _RATE
    # Blocks before the burst do not count, since a driver may have lost frames after them without saying so.
    is_later = since_burst > 0
    if prominence < _LEAST_PROMINENCE or not is_later.any():
        return None
    # A block can be handed over late but never early, so the promptest one tells best.
    arrivals = np.array([block.arrived for block in blocks])
    return float((arrivals - since_burst)[is_later].min())


def summarise(delays: Sequence[float | None], input_name: str) -> MeasuredDelay:
    """The result of a test, or UserError if it cannot be trusted. A burst that was not found has no delay."""
    if len(delays) < _FEWEST_BURSTS:
        raise UserError("The sound had gaps during the test. Close other programs, and try again.")
    found = [delay for delay in delays if delay is not None]
    if len(found) < _FEWEST_BURSTS:
        raise UserError(
            f"The sound is too quiet: {input_name} picked up {len(found)} of {len(delays)} bursts. Check the cable or "
            "move the microphone closer, turn the volume up, and switch off the input's noise suppression."
        )
    if stdev(found) > LARGEST_SD_SECONDS:
        raise UserError(
            f"The delay is unsteady: it ran from {min(found) * 1000:.0f} to {max(found) * 1000:.0f} ms. "
            "Use wired headphones, close other programs, and try again."
        )
    return MeasuredDelay(median(found), stdev(found))


def _check_output(player: Player, *, was_muted: bool) -> None:
    if player.lost:
        raise UserError(f"{player.device_name} was lost. Plug it in again, and press Look again.")
    if was_muted:
        raise UserError(f"{player.device_name} is muted, or its volume is at zero. Turn it up, and try again.")


def _best_match(burst: np.ndarray, samples: np.ndarray) -> tuple[float, int]:
    """How far the best match stands out, and its frame. The envelope does not mind a cable that inverts the signal."""
    padded = np.pad(samples, len(burst))
    spectrum = np.fft.rfft(padded) * np.fft.rfft(burst, len(padded)).conj()
    envelope = np.abs(np.fft.ifft(spectrum, len(padded)))  # with no negative frequencies, this is the analytic signal
    peak = int(envelope.argmax())
    reach = len(burst) // 2
    around = np.median(envelope[max(peak - reach, 0) : peak + reach])
    prominence = float(envelope[peak] / around) if around else 0.0
    return prominence, peak - len(burst)
