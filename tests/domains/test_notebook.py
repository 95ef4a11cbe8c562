import json

import pytest

from docrelay import compare


def stream(*text):
    return {"output_type": "stream", "name": "stdout", "text": list(text)}


def notebook():
    def code(number, source, *outputs):
        cell = {"cell_type": "code", "id": f"c{number}", "execution_count": number, "metadata": {}}
        return cell | {"source": source, "outputs": list(outputs)}

    picture = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "aGVsbG8gd29ybGQh"}}
    note = {"cell_type": "markdown", "id": "m", "metadata": {}, "source": ["# Tides\n", "![](attachment:a.png)"]}
    cells = [
        note | {"attachments": {"a.png": {"image/png": "YWJj"}}},
        code(1, ["import tides\n", "print(tides.high())"], stream("06:12\n", "18:40\n")),
        code(2, ["plot(levels)"], picture),
        code(3, ["gauge.close()"]),
    ]
    metadata = {"kernelspec": {"name": "python3"}, "language_info": {"version": "3.11"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def evaluate(changed):
    return compare("notebook", {"a.ipynb": json.dumps(notebook(), indent=1)}, {"a.ipynb": json.dumps(changed)})


def test_running_and_saving_again_changes_nothing():
    again = notebook()
    again["metadata"]["language_info"]["version"] = "3.13"
    again["cells"][1] |= {"id": "new", "execution_count": 9, "metadata": {"scrolled": True, "execution": {"at": "1"}}}
    again["cells"][1] |= {
        "source": "import tides\nprint(tides.high())",
        "outputs": [stream("06:"), stream("12\n18:40\n")],
    }
    again["cells"][2]["outputs"][0]["data"]["image/png"] = "aGVsbG8g\nd29ybGQh\n"
    assert evaluate(again)["damage"] == []


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda cells: cells.pop(0), [("lost", "cell"), ("lost", "attachment")]),
        (lambda cells: cells.insert(1, cells.pop(2)), [("moved", "cell")]),
        (lambda cells: cells[1].update(source=["import tides", "print(tides.high())"]), [("changed", "cell")]),
        (lambda cells: cells[3]["outputs"].append(cells[2]["outputs"].pop()), [("changed", "output")]),
        (lambda cells: cells[1]["metadata"].update(tags=["skip"]), [("changed", "cell")]),
        (lambda cells: cells[3].pop("outputs"), [("invented", "syntax fault")]),
        (lambda cells: cells[3].update(id="c1"), [("invented", "syntax fault")]),
    ],
    ids=["deleted", "swapped", "lines joined", "output moved", "tagged", "no outputs", "repeated id"],
)
def test_one_fault_harms_only_its_own_records(edit, expected):
    changed = notebook()
    edit(changed["cells"])
    assert [(entry["kind"], entry["list"]) for entry in evaluate(changed)["damage"]] == expected


def test_version_3_keeps_its_cells_in_worksheets():
    old = json.dumps({"nbformat": 3, "nbformat_minor": 0, "worksheets": [{"cells": [{"input": ["a = 1"]}]}]})
    (entry,) = compare("notebook", {"a.ipynb": old}, {"a.ipynb": old.replace("a = 1", "a = 2")})["damage"]
    assert (entry["field"], entry["after"]) == ("source", "a = 2")


def test_a_notebook_full_of_plots_is_read_past_the_usual_limit_of_a_text():
    large = notebook()
    large["cells"][2]["outputs"][0]["data"]["image/png"] = "QUJD" * 1_100_000
    text = json.dumps(large)
    found = compare(None, {"a.ipynb": text}, {"a.ipynb": text.replace("18:40", "18:04")})
    assert (found["domain"], [entry["list"] for entry in found["damage"]]) == ("notebook", ["output"])
