"""A small environment whose edits ship their targets."""

import json

ROWS = [(f"P{n:03}", ["Leeds", "Porto", "Graz"][n % 3], n * 7919 % 9000) for n in range(40)]


def table(rows):
    return "".join(f"{name},{town},{grams}\n" for name, town, grams in [("id", "town", "grams"), *rows])


def by_weight(rows):
    return {"doc.csv": table(sorted(rows, key=lambda row: row[2]))}


def by_town(rows):
    return {f"in_{town}.csv": table([row for row in rows if row[1] == town]) for town in ("Leeds", "Porto", "Graz")}


def as_json(rows):
    return {"doc.json": json.dumps([{"id": name, "town": town, "grams": grams} for name, town, grams in rows])}


EDITS = {"by_weight": by_weight, "by_town": by_town, "as_json": as_json}


def parcels(sample_id="parcels"):
    start = [{"target_state": name, "prompt": f"make {name}"} for name in EDITS]
    states = [{"state_id": "basic_state", "context": ["doc.csv"], "prompts": start}]
    files = {"basic_state/doc.csv": table(ROWS), "distractor_context/notes.md": "Vans leave at six.\n"}
    for name, write in EDITS.items():
        names = ["in_*.csv"] if name == "by_town" else list(write(ROWS))
        back = [{"target_state": "basic_state", "prompt": f"leave {name}"}]
        states.append({"state_id": name, "context": names, "solution_folder": f"right/{name}", "prompts": back})
        files |= {f"right/{name}/{file}": text for file, text in write(ROWS).items()}
    states[-1]["domain"] = "json"
    return {"sample_id": sample_id, "sample_type": "spreadsheet", "states": states, "files": files}
