"""A picture as a viewer shows it: upright, in 8-bit RGBA, with what its file says about it."""

import hashlib
import warnings
from dataclasses import dataclass, field
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from docrelay.scoring import ParseError, squeeze
from domains.media._shared import Array

if TYPE_CHECKING:
    from PIL import Image

MAX_PIXELS = 120_000_000  # Of all frames together.
MAX_FRAMES = 10_000
# Pillow reads more, and hands some formats to other programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF")
# The other tags of the first directory say how the pixels are stored. They change whenever a file is saved.
_DESCRIPTIVE_TAGS = {"ImageDescription", "Make", "Model", "DateTime", "Artist", "Copyright", "DocumentName"}
_STORAGE_TAGS = {"ExifImageWidth", "ExifImageHeight", "ExifInteroperabilityOffset", "ComponentsConfiguration"}
_STORAGE_TEXTS = ("Software", "date:", "Raw profile type", "exif:")
_TOO_LARGE = f"is over the limit of {MAX_PIXELS:,} pixels or {MAX_FRAMES:,} frames"


@dataclass
class Picture:
    """`pixels` are the first frame's, by row, column and channel. `later_frames` has a hash of each of the others."""

    pixels: Array
    later_frames: list[str]
    tags: dict[str, str]
    _resized: dict[tuple[int, int], Array] = field(default_factory=dict)

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def at_size(self, size: tuple[int, int]) -> Array:
        from PIL import Image

        if size == self.size:
            return self.pixels
        if size not in self._resized:
            resized = Image.fromarray(self.pixels).resize(size, Image.Resampling.LANCZOS)
            self._resized[size] = np.asarray(resized)
        return self._resized[size]


def read_picture(data: bytes) -> Picture:
    from PIL import Image, UnidentifiedImageError

    try:
        # Pillow warns of odd metadata, and of sizes that are within our own limit.
        with warnings.catch_warnings(action="ignore"), Image.open(BytesIO(data), formats=_FORMATS) as image:
            return _decode(image)
    except UnidentifiedImageError:
        raise ParseError(f"is no picture in any of the formats {', '.join(_FORMATS)}") from None
    except Image.DecompressionBombError:
        raise ParseError(_TOO_LARGE) from None
    except (ParseError, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise ParseError(f"is a broken picture ({error})") from None


def _decode(image: "Image.Image") -> Picture:
    # A camera's JPEG can hold a preview or a depth map as further frames, which no viewer shows.
    frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    if frames > MAX_FRAMES or image.width * image.height * frames > MAX_PIXELS:
        raise ParseError(_TOO_LARGE)
    picture = Picture(_pixels(image), [], _tags(image))
    decoded = image.width * image.height
    for number in range(1, frames):
        image.seek(number)
        decoded += image.width * image.height  # The pages of a TIFF can differ in size.
        if decoded > MAX_PIXELS:
            raise ParseError(_TOO_LARGE)
        picture.later_frames.append(_fingerprint(_pixels(image).tobytes()))
    return picture


def _pixels(image: "Image.Image") -> Array:
    from PIL import Image, ImageOps

    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I"):  # Converting would clip 16 bits, and so turn nearly all of it white.
        upright = Image.fromarray((np.asarray(upright).clip(0, 65535) >> 8).astype(np.uint8))
    return np.asarray(upright if upright.mode == "RGBA" else upright.convert("RGBA"))


def _tags(image: "Image.Image") -> dict[str, str]:
    from PIL.ExifTags import GPSTAGS, IFD, TAGS

    exif = image.getexif()
    tags = {TAGS[code]: exif[code] for code in exif if TAGS.get(code) in _DESCRIPTIVE_TAGS}
    for directory, names in ((IFD.Exif, TAGS), (IFD.GPSInfo, GPSTAGS)):
        tags |= {names.get(code, f"EXIF {code}"): value for code, value in exif.get_ifd(directory).items()}
    texts = getattr(image, "text", {})
    tags |= {name: text for name, text in texts.items() if not name.startswith(_STORAGE_TEXTS)}
    tags.pop("XML:com.adobe.xmp", None)
    tags |= {"colour profile": image.info.get("icc_profile"), "XMP": image.info.get("xmp")}
    tags.setdefault("Comment", image.info.get("comment"))
    return {name: _readable(value) for name, value in tags.items() if value and name not in _STORAGE_TAGS}


def _readable(value: object) -> str:
    if not isinstance(value, bytes):
        return squeeze(str(value))
    text = squeeze(value.decode(errors="replace"))
    return text if text.isprintable() and "\ufffd" not in text else f"{len(value):,} bytes, {_fingerprint(value)}"


def _fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
