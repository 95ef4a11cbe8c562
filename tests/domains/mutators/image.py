import zlib
from io import BytesIO

from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo


def _changed(files, change, **options):
    ((name, data),) = files.items()
    picture, tags, saved = Image.open(BytesIO(data)), PngInfo(), BytesIO()
    for key, text in picture.text.items():
        tags.add_text(key, text)
    change(picture).save(saved, "PNG", **{"pnginfo": tags, "compress_level": 1} | options)
    return {name: saved.getvalue()}


def _inverted(files, box):
    def invert(picture):
        picture.paste(ImageOps.invert(picture.crop(box)), box)
        return picture

    return _changed(files, invert)


def drop_first_record(files):
    return _inverted(files, (0, 0, 128, 128))


def drop_half(files):
    return _inverted(files, (0, 512, 1024, 1024))


def change_one_thing(files, dice):
    left, top = dice.randrange(1000), dice.randrange(1000)
    return _inverted(files, (left, top, left + 12, top + 12))


def resave(files):
    return _changed(files, lambda picture: picture.convert("RGBA"), dpi=(300, 300))


def _with_spoiled_chunk(data, dice):
    """The header or the first pixel data, under a right checksum."""
    start = data.index(dice.choice([b"IHDR", b"IDAT"]))
    end = start + 4 + int.from_bytes(data[start - 4 : start])
    chunk = bytearray(data[start:end])
    chunk[dice.randrange(4, 17)] = dice.randrange(256)
    return data[:start] + chunk + zlib.crc32(chunk).to_bytes(4) + data[end + 4 :]


def mangle(files, dice):
    if dice.random() < 0.8:
        return {name: _with_spoiled_chunk(data, dice) for name, data in files.items()}
    size, mode = (dice.choice([1, 2, 7, 90]), dice.choice([1, 5, 64])), dice.choice(["1", "L", "LA", "P", "RGBA"])
    return _changed(files, lambda picture: picture.resize(size).convert(mode))
