import struct
import sys
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import docrelay
from docrelay.scoring.damage import describe

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8).repeat(10, axis=0).repeat(10, axis=1)


def saved(pixels=PIXELS, kind="PNG", **options):
    file = BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def compare(candidate, seed=None, name="a.png"):
    return docrelay.compare("image", {"a.png": seed or saved()}, {name: candidate})


def damage(*arguments):
    return [describe(entry) for entry in compare(*arguments)["damage"]]


def exif(**tags):
    found = Image.Exif()
    found.update({{"orientation": 274, "artist": 315}[name]: value for name, value in tags.items()})
    return found


def test_a_blot_is_placed_by_its_region_and_scored_as_published():
    blotted = PIXELS.copy()
    blotted[16:21, 31:39] = 0
    found = compare(saved(blotted))
    assert [(entry["key"], entry["place"]) for entry in found["damage"]] == [("row 3, column 4", "x 30-40, y 15-22")]
    # The figures of scikit-image and OpenCV.
    parts = [found[name] for name in ("ssim", "histogram_similarity", "pixel_similarity")]
    assert parts == pytest.approx([0.975, 0.998, 0.8666], abs=0.002)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("b.bmp", saved(kind="BMP")),
        ("a.tiff", saved(kind="TIFF", compression="tiff_lzw")),
        ("a.webp", saved(kind="WEBP", lossless=True)),
        ("a.png", saved(np.rot90(PIXELS), exif=exif(orientation=6))),
    ],
    ids=["bmp", "tiff", "webp", "turned by its tag"],
)
def test_the_same_picture_in_another_file_is_no_damage(name, data):
    assert damage(data, None, name) == []


def test_what_the_formula_cannot_see_is_damage():
    assert damage(saved(), saved(exif=exif(artist="Ada"))) == ["tag Artist: lost (Ada)"]
    clear = np.dstack([PIXELS, np.full(PIXELS.shape[:2], 255, np.uint8)])
    clear[:5, :5, 3] = 0
    assert [entry["key"] for entry in compare(saved(), saved(clear))["damage"]] == ["row 1, column 1"]
    pages = saved(kind="TIFF", save_all=True, append_images=[Image.new("RGB", (9, 9))])
    assert [(entry["kind"], entry["list"]) for entry in compare(saved(), pages)["damage"]] == [("lost", "frame")]


def test_a_faint_change_everywhere_is_one_entry():
    assert damage(saved(PIXELS ^ 1)) == ["picture a.png: pixels (none) -> faintly altered"]


def test_sixteen_bits_are_not_clipped_to_white():
    grey = PIXELS[..., 0].astype(np.uint16) * 257
    assert damage(saved(PIXELS[..., 0]), saved(grey)) == []
    assert compare(saved(grey[::-1]), saved(grey))["score"] < 0.6


def test_every_picture_of_several_is_compared():
    found = docrelay.compare("image", {"a.png": saved(), "b.png": saved()}, {"a.png": saved(), "b.png": b"\x89PNG"})
    assert found["fidelity"] == pytest.approx(0.5, abs=0.01)
    assert "b.png is no picture" in found["problems"][0]


def test_too_many_pixels_are_refused_before_they_are_decoded():
    data = saved()
    header = b"IHDR" + struct.pack(">II", 11_000, 11_000) + data[24:29]
    huge = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    assert "over the limit of 120,000,000 pixels" in compare(huge)["detailed_error"]


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    data = saved()
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(docrelay.InputError, match=r"pip install -e '\.\[media\]'"):
        compare(data, data)
