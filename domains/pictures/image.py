"""Each image, made small, with the regions that differ."""

from io import BytesIO

from docrelay.drawing import FAINT, WIDTH, Box, Picture, flow
from docrelay.scoring import Document
from domains.media.image.regions import regions

MOST_IMAGES = 12
_LONGEST_SIDE = 900


def draw(document: Document, picture: Picture) -> None:
    pillow = picture.library("PIL.Image", "media")
    for record in picture.excerpt(document["picture"], MOST_IMAGES, "images", lambda record: [record]):
        image = pillow.fromarray(record.data.pixels)
        scale = min(WIDTH / image.width, WIDTH / image.height)
        width, height = max(1, image.width * scale), max(1, image.height * scale)
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        saved = BytesIO()
        image.save(saved, "WEBP", quality=80, method=2)
        panel = picture.panel(record.key, max(300, width))
        panel.image(Box(0, 0, width, height), saved.getvalue(), "image/webp")
        # Regions are cut as the seed's are, whatever size this image has.
        size = next((seed for seed in picture.seed["picture"] if seed.key == record.key), record).data.size
        records = {region.key: region for region in document["region"]}
        across, down = width / size[0], height / size[1]
        for name, rows, columns in regions(*size):
            corners = (columns.start * across, rows.start * down), (columns.stop * across, rows.stop * down)
            panel.spot(records.get(f"{record.key}: {name}"), Box.around(corners))
        words = [(", ".join(record.fields.values()) + ";", record, FAINT)]
        words += [(f"{tag.label}: {tag['value']};", tag, FAINT) for tag in document["tag"] if tag.file == record.file]
        panel.height = flow(panel, height + 6, words[:30], 11) + 4
