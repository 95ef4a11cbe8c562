"""OpenAI's Images API: one picture and a prompt go in, and one picture comes out. It knows no conversation."""

from __future__ import annotations

import base64
from contextlib import AbstractContextManager
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from docrelay.core.jsonl import Json
from docrelay.models.endpoint import Endpoint
from docrelay.models.messages import Image, Message, Opaque, Reply, Request, Text, TokenCounts
from docrelay.models.providers.base import RawResponse, SdkProvider
from docrelay.models.providers.openai_client import openai_client, openai_sdk
from docrelay.models.providers.stream import Stream, count

if TYPE_CHECKING:
    import httpx2

IMAGES = "images"
MEDIA_TYPES = ("image/png", "image/jpeg", "image/webp")
LARGEST_IMAGE = 50_000_000
# The API takes no limit of tokens. These are our allowances for one picture, which a spending cap holds for each call.
IMAGE_TOKENS_IN, IMAGE_TOKENS_OUT = 20_000, 40_000


@dataclass(frozen=True)
class Images(SdkProvider):
    def encode(self, request: Request) -> Json:
        """With `image` apart, since that is sent as a file. An `Opaque` part for this API adds its fields."""
        body: Json = {"model": self.spec.model}
        for message in request.messages[-1:]:
            body["prompt"] = message.text
            for part in message.parts:
                if isinstance(part, Opaque) and part.provider == IMAGES:
                    body |= part.fields
        return {key: value for key, value in (body | self.spec.params).items() if key not in self.spec.omit}

    def _body_to_send(self, request: Request) -> Json:
        (image,) = request.messages[-1].images
        file = (f"picture.{image.media_type.removeprefix('image/')}", image.content, image.media_type)
        return self.encode(request) | {"image": file}

    def _sdk(self, endpoint: Endpoint) -> ModuleType:
        return openai_sdk(endpoint)

    def _resource(self, endpoint: Endpoint) -> Any:
        return openai_client(endpoint).images.with_streaming_response

    def _open(self, resource: Any, body: Json, timeout: httpx2.Timeout) -> AbstractContextManager[RawResponse]:
        named = {key: body.pop(key) for key in ("model", "prompt", "image") if key in body}
        return cast(AbstractContextManager[RawResponse], resource.edit(**named, extra_body=body, timeout=timeout))

    def _stream(self, *, in_a_loop: bool) -> ImagesAnswer:
        return ImagesAnswer()


@dataclass
class ImagesAnswer(Stream):
    image: Image | None = None
    usage: object = None

    def add(self, event: Json) -> None:
        self.usage, self.error, self.model = event.get("usage"), event.get("error"), event.get("model")
        self.reason = "stop"
        first = (event.get("data") or [{}])[0]
        if first.get("b64_json"):  # A `url` in its place is not followed.
            self.image = Image(f"image/{event.get('output_format') or 'png'}", base64.b64decode(first["b64_json"]))

    def reply(self) -> Reply:
        return Reply(Message("assistant", (Text(""), self.image) if self.image else ()))

    def tokens(self) -> TokenCounts | None:
        read, written = count(self.usage, "input_tokens"), count(self.usage, "output_tokens")
        if not read + written:
            return None
        of_images = min(read, count(self.usage, "input_tokens_details", "image_tokens"))
        return TokenCounts(read, written, read + written, image_input=of_images)
