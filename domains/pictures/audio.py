"""Each recording as a waveform, channel by channel."""

import numpy as np

from docrelay.drawing import FAINT, RULE, Box, Picture, flow
from docrelay.drawing.frame import round_step
from docrelay.scoring import Document

MOST_RECORDINGS, MOST_CHANNELS = 12, 8
_LEFT, _WIDTH, _LANE = 14, 572, 90


def draw(document: Document, picture: Picture) -> None:
    for record in picture.excerpt(document["recording"], MOST_RECORDINGS, "recordings", lambda record: [record]):
        recording = record.data
        seed = next((other for other in picture.seed["recording"] if other.key == record.key), record).data
        seconds = max(recording.seconds, seed.seconds, 0.001)
        panel, lanes = picture.panel(record.key), min(MOST_CHANNELS, recording.channels)
        if recording.channels > lanes:
            picture.note(f"The first {MOST_CHANNELS} channels are drawn.")
        bottom = 10 + lanes * _LANE
        step = round_step(seconds / 7)
        for tick in range(int(seconds / step) + 1):
            x = _LEFT + tick * step / seconds * _WIDTH
            panel.line([(x, 10), (x, bottom + 3)], RULE)
            panel.text((x, bottom + 15), f"{tick * step:g} s", 10, FAINT, anchor="middle")
        columns = min(len(recording.samples), max(1, round(_WIDTH * recording.seconds / seconds)))
        starts = np.linspace(0, len(recording.samples), columns, endpoint=False).astype(int)
        xs = (_LEFT + starts / recording.rate / seconds * _WIDTH).tolist()
        for lane in range(lanes if columns else 0):
            middle, samples = 10 + (lane + 0.5) * _LANE, recording.samples[:, lane]
            peaks = (extreme.reduceat(samples, starts).clip(-1, 1) for extreme in (np.maximum, np.minimum))
            upper, lower = (list(zip(xs, (middle - peak * _LANE * 0.48).tolist(), strict=True)) for peak in peaks)
            panel.polygon(upper + lower[::-1], "#4c78a8", "#35618f", 0.6)
        for stretch in document["stretch"]:
            if stretch.file == record.file:
                start, end = (_LEFT + _seconds(clock) / seconds * _WIDTH for clock in stretch.label.split("-"))
                panel.spot(stretch, Box(start, 10, end - start, bottom - 10))
        words = [(", ".join(f"{name} {value}" for name, value in record.fields.items()) + ";", record, FAINT)]
        words += [(f"{tag.label}: {tag['value']};", tag, FAINT) for tag in document["tag"] if tag.file == record.file]
        panel.height = flow(panel, bottom + 22, words[:30], 11) + 4


def _seconds(clock: str) -> float:
    minutes, _, seconds = clock.partition(":")
    return 60 * int(minutes) + float(seconds)
