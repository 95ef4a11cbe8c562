from tests.domains.office_files import change_a_word, each_file, mangle, resave

__all__ = ["change_one_thing", "drop_first_record", "drop_half", "mangle", "resave"]

BODY = "word/document.xml"


def drop_first_record(files):
    return each_file(files, BODY, r"<w:p>.*?</w:p>", "")


def drop_half(files):
    return each_file(files, BODY, r"<w:p>(?:(?!<w:p>).)*?Alder Crossing</w:t>.*(?=<w:sectPr)", "")


def change_one_thing(files, dice):
    return change_a_word(files, dice, BODY, "w:t")
