from tests.domains.office_files import change_a_word, each_file, mangle, resave

__all__ = ["change_one_thing", "drop_first_record", "drop_half", "mangle", "resave"]

SHEET = "xl/worksheets/sheet1.xml"


def drop_first_record(files):
    return each_file(files, SHEET, r'<c r="A1".*?</c>', "")


def drop_half(files):
    return each_file(files, SHEET, r'<row r="8".*</row>', "")


def change_one_thing(files, dice):
    return change_a_word(files, dice, "xl/sharedStrings.xml", "t")
