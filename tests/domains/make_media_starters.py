"""Draws the image starter's seed and synthesises the audio starter's: `python -m tests.domains.make_media_starters`."""

import random

import numpy as np
import soundfile
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from docrelay.dataset.loading import BUNDLED

FOLDER = BUNDLED["starter-files"]
SIDE = 1024  # Image models return a square of this size.
INK = "#23312b"
HOLDERS = ["Okafor", "Lindqvist", "Baptiste", "School", "Marsh", "Tanaka", "Vacant", "Ruiz", "Devlin", "Haddad", "Bees"]
CROPS = ["#3f7d3a", "#7fae3e", "#b5403a", "#e0a030", "#6d4a8f", "#2f6f5e"]
RATE = 16_000


def write(pen, place, text, size, anchor="la"):
    pen.text(place, text, fill=INK, font=ImageFont.load_default(size), anchor=anchor)


def draw_plot(pen, dice, number, left, top):
    holder = HOLDERS[number - 1]
    pen.rectangle((left, top, left + 205, top + 195), fill="#c9a877", outline="#6b4f2e", width=3)
    rows = [] if holder == "Vacant" else range(top + 60, top + 185, dice.choice([22, 27, 33]))
    for y in rows:
        colour, gap = dice.choice(CROPS), dice.randint(17, 30)
        for x in range(left + 18, left + 192, gap):
            pen.circle((x + dice.randint(-2, 2), y + dice.randint(-2, 2)), dice.randint(5, 8), fill=colour)
    pen.rectangle((left + 8, top + 8, left + 170, top + 40), fill="#fbf7ea", outline=INK)
    write(pen, (left + 14, top + 11), f"{number}  {holder}", 22)


def draw_site_plan():
    dice = random.Random(7)
    plan = Image.new("RGB", (SIDE, SIDE))
    pen = ImageDraw.Draw(plan)
    for y in range(SIDE):
        pen.line((0, y, SIDE, y), fill=(196 - y // 24, 222 - y // 40, 170 - y // 20))
    pen.rectangle((30, 24, 850, 124), fill="#fbf7ea", outline=INK, width=3)
    write(pen, (50, 32), "Tanyard Lane Allotments", 48)
    write(pen, (52, 90), "Gate locked at dusk. Hosepipes before 10:00 only.", 22)
    pen.polygon([(930, 30), (955, 95), (930, 80), (905, 95)], fill=INK)
    write(pen, (930, 112), "N", 26, "mm")
    for top in (362, 602):
        pen.rectangle((0, top, SIDE, top + 26), fill="#e4dcc6")
    for index in range(len(HOLDERS)):
        draw_plot(pen, dice, index + 1, 45 + 240 * (index % 4), 158 + 240 * (index // 4))
    pen.ellipse((770, 650, 975, 820), fill="#6fb1d6", outline="#2f6a8f", width=4)
    write(pen, (872, 735), "Pond, 1.2 m deep", 20, "mm")
    for left, name, colour in ((45, "Tool shed", "#d8836b"), (290, "Compost", "#a58c62"), (535, "Water", "#9cc9e3")):
        pen.rectangle((left, 870, left + 190, 940), fill=colour, outline=INK, width=3)
        write(pen, (left + 95, 905), name, 26, "mm")
    for step in range(4):
        pen.rectangle((780 + 48 * step, 900, 828 + 48 * step, 912), fill=INK if step % 2 else "white", outline=INK)
    write(pen, (876, 932), "10 metres", 20, "mm")
    write(pen, (45, 975), "Waiting list: ask at plot 5 on Saturdays.", 22)
    about = PngInfo()
    about.add_text("Title", "Tanyard Lane Allotments: site plan")
    about.add_text("Author", "The allotment committee")
    plan.save(FOLDER / "image_starter" / "basic_state" / "site_plan.png", pnginfo=about, optimize=True)


def note(pitch, seconds, partials, decay):
    """`pitch` is a MIDI number, and `partials` gives each multiple of its frequency a strength."""
    time = np.arange(round(seconds * RATE)) / RATE
    frequency = 440 * 2 ** ((pitch - 69) / 12)
    wave = sum(strength * np.sin(2 * np.pi * multiple * frequency * time) for multiple, strength in partials.items())
    return wave * np.exp(-decay * time) * np.minimum(1, 200 * np.minimum(time, seconds - time))


def synthesise_jingle():
    mix = np.zeros((8 * RATE, 2))

    def play(start, sound, loudness, pan):
        first = round(start * RATE)
        sound = sound[: len(mix) - first]
        mix[first : first + len(sound)] += loudness * np.outer(sound, [1 - pan, pan])

    melody = [67, 72, 76, 74, 72, 69, 71, 74, 77, 76, 74, 79, 76, 72]
    for beat, pitch in enumerate(melody):
        play(beat / 2, note(pitch, 1, {1: 1, 2: 0.4, 2.76: 0.25, 5.4: 0.08}, 4), 0.45, 0.25)
    for bar, pitch in enumerate([48, 52, 53, 55, 50, 43, 55, 48]):
        play(bar, note(pitch, 1, {1: 1, 2: 0.5, 3: 0.2}, 2), 0.35, 0.7)
    dice = np.random.default_rng(7)
    for beat in range(14):
        play(beat / 2 + 0.25, dice.uniform(-1, 1, 1200) * np.linspace(1, 0, 1200) ** 3, 0.12, 0.9)
    path = FOLDER / "audio_starter" / "basic_state" / "jingle.wav"
    with soundfile.SoundFile(path, "w", RATE, 2, "PCM_16") as sound:
        sound.title, sound.artist = "Morning tide report", "Saltmarsh Community Radio"
        sound.write(mix)


if __name__ == "__main__":
    draw_site_plan()
    synthesise_jingle()
