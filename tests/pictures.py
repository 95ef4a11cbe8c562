"""Small environments of the image domain, for tests of binary files."""

from io import BytesIO

from PIL import Image

from docrelay.dataset.environment import to_field
from tests.support import environment


def picture(kind="PNG", turns=0):
    saved = BytesIO()
    Image.linear_gradient("L").resize((16, 16)).convert("RGB").rotate(90 * turns).save(saved, kind)
    return saved.getvalue()


def picture_environment(sample_id="pic", *, edited="doc.png", files=None):
    """With one edit, which asks for the file `edited`."""
    row = environment(sample_id, domain="image", name="doc.png", text=to_field(picture()), edits=1, files=files)
    row["states"][1]["context"] = [edited]
    return row
