"""A chart: what it plots, what it says, and how it looks."""

from docrelay.scoring import number
from domains.office._ooxml.describing import describe, digest
from domains.office._ooxml.markup import Node
from domains.office._ooxml.package import Part

_DATA = ("c:tx", "c:cat", "c:val", "c:xVal", "c:yVal", "c:bubbleSize")
_LOOK = (
    *("c:spPr", "c:txPr", "c:dPt", "c:trendline", "c:errBars", "c:symbol", "c:legendPos", "c:majorGridlines"),
    *("c:min", "c:max", "c:logBase", "c:majorUnit", "c:manualLayout", "c:explosion", "c:holeSize", "c:dTable"),
)
_SWITCHES = ("showVal", "showPercent", "showCatName", "showSerName", "delete", "smooth")


def chart_fields(chart: Part, cached_data: bool) -> dict[str, str]:
    """In a document or a deck, the chart is drawn from its `cached_data`. In a workbook, that is noise."""
    body = chart.root.child("c:chart")
    if not body:  # A newer kind of chart, such as a waterfall.
        return {"content": digest(chart)} if chart else {}
    plots = [child for child in body.child("c:plotArea").children if child.name.endswith("Chart")]
    series = [one for plot in plots for one in plot.all("c:ser")]
    fields = {
        "type": ", ".join(map(_plot_type, plots)),
        "title": _title(body.child("c:title")),
        "axis titles": "; ".join(filter(None, map(_title, body.child("c:plotArea").find("c:title")))),
        "series": "; ".join(", ".join(_reference(data, cached_data) for data in one.all(*_DATA)) for one in series),
        "formatting": _look(chart),
    }
    workbook = chart.root.child("c:externalData")["r:id"]
    if workbook in chart.relationships:
        relationship = chart.relationships[workbook]
        fields["workbook"] = "embedded" if chart.target(workbook) else relationship.target
    return fields


def _plot_type(plot: Node) -> str:
    words = [plot.name.removesuffix("Chart"), plot.child("c:barDir")["val"], plot.child("c:grouping")["val"]]
    return " ".join(filter(None, words))


def _title(title: Node) -> str:
    lines = ["".join(text.text for text in paragraph.find("a:t")) for paragraph in title.child("c:tx").find("a:p")]
    return "\n".join(lines) or title.first("c:f").text


def _reference(data: Node, cached_data: bool) -> str:
    if data.first("c:f") and not cached_data:
        return data.first("c:f").text
    points = [(point["idx"], point.child("c:v").text) for point in data.find("c:pt")]
    values = []
    for position, (index, text) in enumerate(points):
        value = number(text)
        spelled = text if value is None else f"{value:.15g}"
        values.append(spelled if index == str(position) else f"{index}: {spelled}")
    return f"[{', '.join(values) or data.child('c:v').text}]"


def _look(chart: Part) -> str:
    words = [describe(node, chart, ["extLst"]) for node in chart.root.find(*_LOOK)]
    for node in chart.root.walk():
        if node.name in _SWITCHES and node["val"] not in ("0", "false"):
            words.append(node.name)
        elif node.name == "orientation" and node["val"] == "maxMin":
            words.append("reversed axis")
        elif node.name == "numFmt" and not node.flag("sourceLinked") and node["formatCode"] != "General":
            words.append(f"number format {node['formatCode']}")
    return " ".join(filter(None, words))
