"""What the controls need for binary files: an archive to carry them in, and slips that leave a file readable."""

import random
import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo, is_zipfile

from docrelay.core.files import AnyFiles, as_bytes, text_or_bytes

_CONTENT_PART = re.compile(r"word/document\.xml|xl/sharedStrings\.xml|(xl/worksheets|ppt/slides)/[^/]+\.xml")
# The first letter or digit of a run of text, or of a cell that holds a number.
_FIRST_CHARACTER = re.compile(rb'(?:<(?:\w+:)?t(?: [^<>]*)?>|<c (?:(?!t="[^n])[^<>])*><v>)([A-Za-z0-9])')
_SLIPS_IN_A_PART = 2
_SPOILED_SHARE = 0.1  # Of a picture's width and height, or of a recording's length.


def archive(files: AnyFiles) -> bytes:
    """Uncompressed, so that each file stands in it whole."""
    packed = BytesIO()
    with ZipFile(packed, "w") as package:
        for name, content in files.items():
            package.writestr(ZipInfo(name), as_bytes(content))
    return packed.getvalue()


def unarchive(data: bytes) -> AnyFiles:
    with ZipFile(BytesIO(data)) as package:
        return {name: text_or_bytes(package.read(name)) for name in package.namelist()}


def damaged_bytes(data: bytes, rng: random.Random) -> bytes:
    """A few wrong characters in an Office file, a blot on a picture, or a dropout in a recording."""
    if is_zipfile(BytesIO(data)):
        return _with_wrong_characters(data, rng)
    for spoil in (_with_blot, _with_dropout):
        try:
            return spoil(data, rng)
        except (ImportError, OSError, RuntimeError, ValueError):  # It is not of that kind.
            continue
    place = rng.randrange(len(data))
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


def _with_wrong_characters(data: bytes, rng: random.Random) -> bytes:
    saved = BytesIO()
    with ZipFile(BytesIO(data)) as source, ZipFile(saved, "w") as target:
        for name in source.namelist():
            part = bytearray(source.read(name))
            if _CONTENT_PART.fullmatch(name):
                places = [found.start(1) for found in _FIRST_CHARACTER.finditer(part)]
                for place in rng.sample(places, min(_SLIPS_IN_A_PART, len(places))):
                    alphabet = b"123456789" if chr(part[place]).isdigit() else b"AEIOU"
                    part[place] = rng.choice([code for code in alphabet if code != part[place]])
            target.writestr(ZipInfo(name), bytes(part), ZIP_DEFLATED)
    return saved.getvalue()


def _with_blot(data: bytes, rng: random.Random) -> bytes:
    from PIL import Image

    original = Image.open(BytesIO(data))
    picture = original.convert("RGBA" if original.has_transparency_data else "RGB")
    width, height = (max(1, round(side * _SPOILED_SHARE)) for side in picture.size)
    left, top = rng.randint(0, picture.width - width), rng.randint(0, picture.height - height)
    picture.paste(tuple(rng.randbytes(3)), (left, top, left + width, top + height))
    saved = BytesIO()
    picture.save(saved, original.format, quality=95, lossless=True, exif=original.getexif())
    return saved.getvalue()


def _with_dropout(data: bytes, rng: random.Random) -> bytes:
    import soundfile

    with soundfile.SoundFile(BytesIO(data)) as original:
        samples = original.read()
    length = max(1, round(len(samples) * _SPOILED_SHARE))
    start = rng.randint(0, len(samples) - length)
    samples[start : start + length] = 0
    saved = BytesIO()
    soundfile.write(saved, samples, original.samplerate, original.subtype, format=original.format)
    return saved.getvalue()
