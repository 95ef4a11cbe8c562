"""Raster pictures."""

from math import ceil

import numpy as np

from docrelay.scoring import BinaryFiles, Components, Document, Domain, Record, mean, weighted
from domains.media._shared import (
    FAINTLY_ALTERED,
    TAG,
    Array,
    add_tags,
    closeness,
    correlation,
    paired_files,
    read_each,
    require,
    scored_pair,
    strips,
    structural_similarity,
)
from domains.media.image.picture import MAX_PIXELS, read_picture
from domains.media.image.regions import GRID, Region, mean_colour, regions, visible_change

PICTURE, REGION, FRAME = "picture", "region", "frame"
_BINS = 64


def parse(files: BinaryFiles, document: Document) -> None:
    require("PIL", "image")
    read_each(files, document, _read)


def _read(name: str, data: bytes, document: Document) -> None:
    picture = read_picture(data)
    width, height = picture.size
    record = document.add(PICTURE, name, {"size": f"{width} x {height}"}, data=picture)
    _add_parts(document, record)


def _add_parts(document: Document, picture: Record, seed: Record | None = None) -> None:
    """With a `seed`, the regions are cut as that one's are, and say how they differ from them."""
    add_tags(document, picture)
    for number, fingerprint in enumerate(picture.data.later_frames, 2):
        document.add(FRAME, f"{picture.key} {number}", {"pixels": fingerprint}, label=str(number), file=picture.file)
    size = (seed or picture).data.size
    for region in regions(*size):
        colour = _compared_colour(region, seed, picture) if seed else mean_colour(region.of(picture.data.pixels))
        key = f"{picture.key}: {region.name}"
        document.add(REGION, key, {"colour": colour}, label=region.name, file=picture.file, place=region.place)


def _compared_colour(region: Region, seed: Record, picture: Record) -> str:
    """Differences that nobody would see are one fault of the whole picture, however many regions have them."""
    ours, theirs = region.of(seed.data.pixels), region.of(picture.data.at_size(seed.data.size))
    if not np.array_equal(ours, theirs):
        share = visible_change(ours, theirs)
        if share:
            return f"{mean_colour(theirs)}, {ceil(100 * share)}% of it different"
        picture.fields["pixels"] = FAINTLY_ALTERED
    return mean_colour(ours)


def reconcile(seed: Document, candidate: Document) -> None:
    partners = {theirs: ours for ours, theirs in paired_files(seed[PICTURE], candidate[PICTURE])}
    for kind in (REGION, FRAME, TAG):
        candidate.lists.pop(kind, None)
    for picture in candidate[PICTURE]:
        _add_parts(candidate, picture, partners.get(picture))


def formula(seed: Document, candidate: Document) -> Components:
    pair = scored_pair(seed[PICTURE], candidate[PICTURE])
    if pair is None:
        return {"score": 0.0}
    ours, theirs = pair[0].pixels[..., :3], pair[1].at_size(pair[0].size)[..., :3]
    ssim = mean([structural_similarity(ours[..., channel], theirs[..., channel], 255) for channel in range(3)])
    histograms = zip(_hsv_histograms(ours), _hsv_histograms(theirs), strict=True)
    return weighted(
        ssim=(0.5, max(0.0, ssim)),
        histogram_similarity=(0.25, mean([correlation(*both) for both in histograms])),
        pixel_similarity=(0.25, closeness(ours, theirs, 255)),
    )


def _hsv_histograms(pixels: Array) -> Array:
    """Of hue (0 to 179), saturation and value (0 to 255), each in bins of four levels."""
    counts = np.zeros((3, _BINS))
    for rows in strips(len(pixels), pixels[0].size):
        red, green, blue = (pixels[rows, :, channel].astype(np.int32).ravel() for channel in range(3))
        value = np.maximum(np.maximum(red, green), blue)
        spread = value - np.minimum(np.minimum(red, green), blue)
        sixths = np.select(
            [value == red, value == green], [green - blue, blue - red + 2 * spread], red - green + 4 * spread
        )
        hue, saturation = _rounded(30 * sixths, spread) % 180, _rounded(255 * spread, value)
        for histogram, levels in zip(counts, (hue, saturation, value), strict=True):
            histogram += np.bincount(levels // 4, minlength=_BINS)
    return counts


def _rounded(numerator: Array, denominator: Array) -> Array:
    """The nearest whole quotient. Where the denominator is 0, so is the numerator."""
    quotient: Array = (2 * numerator + denominator) // np.maximum(2 * denominator, 1)
    return quotient


_NAMES = ("*.png", "*.jpg", "*.jpeg", "*.webp", "*.bmp", "*.tif", "*.tiff", "*.gif")

DOMAIN = Domain(
    title="Pictures",
    about=f"Photographs, scans and drawings, of up to {MAX_PIXELS:,} pixels. It needs the extra `media`.",
    reads=_NAMES,
    typical=_NAMES,
    binary=True,
    lists={
        PICTURE: "its size, and whether any pixels differ too faintly to be seen; not its file format",
        REGION: f"what can be seen in one cell of a grid of {GRID} by {GRID}, opacity too, at the seed's size",
        FRAME: "the exact pixels of each page or frame after the first",
        TAG: "a caption, author, camera setting, position, colour profile or other metadata",
    },
    drawing="domains.pictures.image:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=(PICTURE,),
    scored_by="0.5 structural similarity + 0.25 correlation of the HSV histograms + 0.25 (1 - 2.5 x the root mean "
    "square difference), in RGB at the seed's size. Only the seed's first picture counts. Half the resolution costs "
    "little, and so does a caption that is painted out; transparency and metadata cost nothing.",
    departures=(
        "A picture is turned as its EXIF orientation says.",
        "Grey of 16 bits is scaled to 8 bits, not clipped.",
    ),
)
