"""A recording's samples, and what its file says about it."""

from dataclasses import dataclass, field
from io import BytesIO
from math import ceil, gcd

import numpy as np

from docrelay.scoring import ParseError, squeeze
from domains.media._shared import Array

MAX_SAMPLES = 200_000_000  # Of all channels together: 34 minutes of stereo at 48 kHz.
RATES = range(1_000, 768_001)
_LOUDEST = 1e6  # A file of floating-point samples can hold anything.


@dataclass
class Recording:
    """`samples` are by time and channel, with 1 as full scale."""

    samples: Array
    rate: int
    tags: dict[str, str]
    _resampled: dict[tuple[int, int], Array] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def channels(self) -> int:
        return int(self.samples.shape[1])

    def at_rate_of(self, seed: "Recording") -> Array:
        """Cut at three times the seed's length, so that a low rate cannot blow a small file up."""
        length = 3 * len(seed.samples)
        if self.rate == seed.rate:
            return self.samples[:length]
        if (seed.rate, length) not in self._resampled:
            from scipy.signal import resample_poly

            common = gcd(seed.rate, self.rate)
            kept = self.samples[: ceil(length * self.rate / seed.rate)]
            self._resampled[seed.rate, length] = resample_poly(kept, seed.rate // common, self.rate // common)
        return self._resampled[seed.rate, length]


def mono(samples: Array) -> Array:
    mixed: Array = samples[:, 0] if samples.shape[1] == 1 else np.einsum("ij->i", samples) / samples.shape[1]
    return mixed


def read_recording(data: bytes) -> Recording:
    import soundfile

    try:
        with soundfile.SoundFile(BytesIO(data)) as sound:
            if sound.frames * sound.channels > MAX_SAMPLES:
                raise ParseError(f"is over the limit of {MAX_SAMPLES:,} samples, or does not say how long it is")
            if sound.samplerate not in RATES:
                raise ParseError(f"has a sample rate outside {RATES.start:,} to {RATES.stop - 1:,} Hz")
            samples = sound.read(sound.frames, dtype="float32", always_2d=True)
            tags = {name: squeeze(text) for name, text in sound.copy_metadata().items() if name != "software"}
    except soundfile.LibsndfileError as error:
        raise ParseError(f"is no recording that can be read ({error.error_string})") from None
    if not len(samples):
        raise ParseError("holds no sound")
    if not np.isfinite(samples.min()) or not np.isfinite(samples.max()):
        np.nan_to_num(samples, copy=False)
    return Recording(samples.clip(-_LOUDEST, _LOUDEST, out=samples), sound.samplerate, tags)
