"""Whether an editor can search the web. docrelay supplies no search of its own."""

import re

from docrelay.editors.protocol import Editor
from docrelay.engine.editors import client_of

_SEARCHING_MODEL = re.compile(r"\bsearch\b|deep-?research|\bsonar\b|:online$|\bcompound\b", re.IGNORECASE)
_SEARCH_SWITCH = re.compile(r"(web|google|browser|enable|x)[_-]?search|search_parameters|^web$|^mcp$", re.IGNORECASE)
_OFF = (False, None, {"mode": "off"})


def can_search(editor: Editor) -> bool:
    """An agent of the user's own is taken to bring a search, unless its `settings` say `search: False`."""
    client = client_of(editor)
    if client is None:
        return bool(editor.settings.get("search", not editor.settings.get("simulated")))
    return bool(_SEARCHING_MODEL.search(client.spec.model)) or _switches_search_on(client.spec.params)


def _switches_search_on(params: object) -> bool:
    """Providers name their search in a key, in the `type` of a tool, or in the `id` of a plug-in."""
    if isinstance(params, list):
        return any(map(_switches_search_on, params))
    if not isinstance(params, dict):
        return False
    names = [key for key, value in params.items() if value not in _OFF]
    names += [params[key] for key in ("type", "id") if isinstance(params.get(key), str)]
    inner = [value for value in params.values() if value not in _OFF]
    return any(map(_SEARCH_SWITCH.search, names)) or _switches_search_on(inner)
