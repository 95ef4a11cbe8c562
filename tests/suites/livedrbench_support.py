"""Rows in the hub's form, and a scripted judge for a loopback server."""

import base64
import json
import re

from docrelay.suites.livedrbench.loading import unscrambled


def row(key, category, gold, canary="canary", **eval_info):
    def column(value):
        text = json.dumps(value)
        # XOR is its own inverse.
        return base64.b64encode(unscrambled(base64.b64encode(text.encode()), canary)).decode() if canary else text

    columns = {"ground_truths": column(gold), "misc": column({"eval_info": eval_info})}
    found = {"key": key, "category": category, "question": f"Question {key}?", **columns}
    return found | {"canary": canary} if canary else found


def asked(request):
    """What a request to the judge is about: `kind`, `gold` and `pred`."""
    return json.loads(request["messages"][-1]["content"].splitlines()[-1])


def alike(first, second):
    return re.sub(r"\W", "", str(first).lower()) == re.sub(r"\W", "", str(second).lower())


def judge(request):
    question = asked(request)
    kind, gold, pred = question["kind"], question["gold"], question["pred"]
    if kind == "same":
        return str(alike(gold, pred))
    if kind == "find":
        return json.dumps(next(({"match": name} for name in gold if alike(name, pred)), {}))
    if kind == "align":
        keys = question["primary_keys"]
        return json.dumps(next((one for one in gold if all(alike(one[key], pred.get(key)) for key in keys)), {}))
    return json.dumps({name: 3 if alike(value, pred.get(name)) else 1 for name, value in gold.items()})
