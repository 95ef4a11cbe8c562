"""The editor that makes one call to an image model for each step."""

from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from posixpath import splitext

from docrelay.core.files import AnyFiles, binary_files
from docrelay.core.jsonl import Json
from docrelay.core.names import is_wildcard
from docrelay.editors.protocol import EditResult, Task
from docrelay.models.client import ChatClient
from docrelay.models.messages import Image, Message, Opaque, Request, Text
from docrelay.models.providers.images import IMAGES, LARGEST_IMAGE, MEDIA_TYPES
from docrelay.models.serialization import dump_messages
from docrelay.models.usage import Usage

_FORMATS = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".webp": "webp",
    ".bmp": "bmp",
    ".tif": "tiff",
    ".tiff": "tiff",
    ".gif": "gif",
}


@dataclass(frozen=True)
class ImageEditor:
    """The instruction is the whole prompt. A format that the API lacks goes in and comes out by way of PNG."""

    client: ChatClient
    binary = True

    @property
    def settings(self) -> Json:
        return self.client.settings

    def edit(self, task: Task) -> EditResult:
        pictures = _pictures(task.files)
        if not pictures:
            return EditResult({}, usage=Usage(), requests=0, failure="not called, with no picture left to send")
        source, data = next(iter(pictures.items()))
        name = task.expected_names[0]
        given, wanted = _format_for_the_api(source), _format_for_the_api(name)
        picture = Image(f"image/{given}", data if given == _format_of(source) else _converted(data, given))
        question = Message("user", (Text(task.instruction), picture, Opaque(IMAGES, {"output_format": wanted})))
        answer = self.client.complete(Request((question,)))
        files = {}
        for image in answer.message.images[:1]:
            fits = image.media_type == f"image/{_format_of(name)}"
            files[name] = image.content if fits else _converted(image.content, _format_of(name))
        return EditResult(
            files,
            usage=answer.usage,
            finish_reason=answer.finish_reason,
            failure=answer.failure,
            requests=answer.requests,
            messages=dump_messages([Message.user(task.instruction), Message.assistant(", ".join(files))]),
        )


def why_no_image_task(files: AnyFiles, expected_names: Iterable[tuple[str, ...]]) -> str | None:
    """What an image model cannot do about these first files, or about the names that some step expects."""
    pictures = _pictures(files)
    if len(pictures) != 1:
        return f"it shows {len(pictures)} pictures, and an image model is given exactly one"
    if max(map(len, pictures.values())) >= LARGEST_IMAGE:
        return f"its picture is over the Images API's limit of {LARGEST_IMAGE:,} bytes"
    for names in expected_names:
        if len(names) != 1 or is_wildcard(names[0]) or not _format_of(names[0]):
            return f"an edit asks for {', '.join(names)}, and an image model returns one picture; see --skip_edits"
    return None


def _pictures(files: AnyFiles) -> dict[str, bytes]:
    return {name: data for name, data in binary_files(files).items() if _format_of(name)}


def _format_of(name: str) -> str:
    return _FORMATS.get(splitext(name)[1].lower(), "")


def _format_for_the_api(name: str) -> str:
    return _format_of(name) if f"image/{_format_of(name)}" in MEDIA_TYPES else "png"


def _converted(data: bytes, new_format: str) -> bytes:
    """What is no picture stays as it is, for the scorer or the server to say so."""
    from PIL import Image, ImageOps

    saved = BytesIO()
    try:
        picture = ImageOps.exif_transpose(Image.open(BytesIO(data), formats=list(_FORMATS.values())))
        has_opacity = picture.has_transparency_data and new_format != "jpeg"
        quality = {"quality": 100, "subsampling": 0} if new_format == "jpeg" else {"lossless": True}
        picture.convert("RGBA" if has_opacity else "RGB").save(saved, new_format, **quality)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return data
    return saved.getvalue()
