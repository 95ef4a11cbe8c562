import pytest

from docrelay.models.client import ChatClient
from docrelay.models.spec import ModelSpec
from tests.support import Waits


@pytest.fixture
def connect(serve):
    """`connect(script, **table)` gives a client that does not wait to retry, and its server."""

    def start(script, max_retries=0, **table):
        server = serve(script)
        spec = ModelSpec(**{"model": "m", "base_url": server.url} | table)
        return ChatClient(spec, max_retries=max_retries, stopping=Waits()), server

    return start
