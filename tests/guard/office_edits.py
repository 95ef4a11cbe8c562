"""Office files, and edits to them made with the libraries that agents use."""

from io import BytesIO

import docx
import openpyxl
import pptx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from docrelay.guard.pairs import FilePair, Version
from docrelay.guard.patterns import Pattern
from docrelay.guard.scope import Scope
from docrelay.guard.scope_review import review_in_scope
from tests.domains.office_files import replaced, saved

LOAD = {
    "docx": docx.Document,
    "xlsx": openpyxl.load_workbook,
    "xlsm": openpyxl.load_workbook,
    "pptx": pptx.Presentation,
}


def edited(form, content, *changes, **options):
    document = LOAD[form](BytesIO(content), **options)
    for change in changes:
        change(document)
    return saved(document)


def checked(form, before, after, *, allow=(), protect=(), ignore=()):
    """The findings and the repaired bytes, which must open, and which a second repair must leave alone."""
    scope = Scope(*([Pattern.parse(f":{record}") for record in records] for records in (allow, protect)))
    (review,) = review_in_scope(FilePair(f"a.{form}", Version(before), Version(after)), scope, ignore)
    repaired = review.repaired.content
    assert (repaired != after) == any(finding.fixable for finding in review.findings)
    if repaired != after:
        LOAD[form](BytesIO(repaired))
        (again,) = review_in_scope(FilePair(f"a.{form}", Version(before), Version(repaired)), scope, ignore)
        assert again.repaired.content == repaired
        assert not again.findings or not all(finding.fixable for finding in review.findings)
    return review.findings, repaired


def rules(findings):
    return {finding.rule: finding.fixable for finding in findings}


def drop(element):
    element.getparent().remove(element)


def picture():
    stream = BytesIO()
    Image.new("RGB", (4, 4), "navy").save(stream, "PNG")
    return stream


def letter():
    document = docx.Document()
    document.add_heading("Mooring fees at the café quay")
    fees = document.add_paragraph("The yearly fee is ")
    fees.add_run("400 pounds").bold = True
    fees.add_run(", due in May for every boat.")
    link = document.add_paragraph("Read the ")
    key = document.part.relate_to("https://example.org/rules", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    link._p.append(
        parse_xml(f'<w:hyperlink {nsdecls("w", "r")} r:id="{key}"><w:r><w:t>rules</w:t></w:r></w:hyperlink>')
    )
    link.add_run(" before you launch.")
    document.add_comment(document.add_paragraph("The crane is booked on Fridays.").runs, "Still true?", "Ada")
    tracked = document.add_paragraph("Dinghies pay ")
    tracked._p.append(parse_xml(f'<w:ins {nsdecls("w")} w:id="9" w:author="Ada"><w:r><w:t>half</w:t></w:r></w:ins>'))
    document.add_picture(picture())
    for subject in ("Fuel is sold", "Showers are open", "Waste is collected"):
        document.add_paragraph(
            f"{subject} at the north pontoon from eight in the morning until the harbour office closes."
        )
    for row, name in zip(document.add_table(3, 2).rows, ("Tern", "Skua", "Puffin"), strict=True):
        row.cells[0].paragraphs[0].add_run(name).italic = True
        row.cells[1].text = f"Berth of {name}"
    for style in list(document.styles.element):  # Reading hundreds of them would take most of the tests' time.
        if style.get(qn("w:styleId")) not in ("Normal", "Heading1"):
            drop(style)
    return saved(document)


def budget():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Budget"
    sheet.append(["Item", "Code", "Price", "Tax"])
    for row, (item, price) in enumerate([("Oars", 10), ("Café table", 20), ("Rope", 30), ("Paint", 40)], 2):
        sheet.append([item, f"00{row}", price, f"=C{row}*Rates!$B$1"])
        sheet[f"C{row}"].number_format = '#,##0.0 "GBP"'
    for cell in sheet[1]:
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="DDDDDD")
    sheet["A4"].comment, sheet["A4"].hyperlink = Comment("Buy early", "Ada"), "https://example.org/rope"
    rates = book.create_sheet("Rates")
    for row in (["VAT", 0.5], ["Duty", 0.1], ["Levy", 0.3]):
        rates.append(row)
    rates["A1"].font = Font(italic=True)
    chart = BarChart()
    chart.add_data(Reference(rates, 2, 1, 2, 3))
    rates.add_chart(chart, "E5")

    def with_result(found):
        return f"{found[1]}<v>{5 * (int(found[2]) - 1)}</v>"

    return replaced(saved(book), "xl/worksheets/sheet1.xml", r"(<f>C(\d)[^<]*</f>)<v ?(?:/>|></v>)", with_result, 4)


def deck():
    presentation = pptx.Presentation()
    for title in ("Welcome aboard", "Fees and berths", "Plans for winter"):
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text = title
        frame = slide.placeholders[1].text_frame
        frame.text = f"{title} are on the "
        run = frame.paragraphs[0].add_run()
        run.text, run.font.bold, run.hyperlink.address = "notice board", True, "https://example.org/board"
        detail = frame.add_paragraph()
        detail.text, detail.level = "Ask at the office for more", 1
        slide.notes_slide.notes_text_frame.text = f"Talk about {title}"
    data = CategoryChartData()
    data.categories = ["May", "June"]
    data.add_series("Fees", [4, 5])
    presentation.slides[1].shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 900_000, 900_000, data)
    for layout in list(presentation.slide_layouts)[2:]:
        presentation.slide_layouts.remove(layout)
    return saved(presentation)


def delete_slide(presentation, index):
    drop(presentation.slides._sldIdLst[index])
