from tests.domains.office_files import change_a_word, each_file, mangle, resave

__all__ = ["change_one_thing", "drop_first_record", "drop_half", "mangle", "resave"]


def drop_first_record(files):
    return each_file(files, "ppt/slides/slide1.xml", r"<p:sp>.*?</p:sp>", "")


def drop_half(files):
    return each_file(files, "ppt/presentation.xml", r"(<p:sldId [^>]*>){3}(?=</p:sldIdLst>)", "")


def change_one_thing(files, dice):
    return change_a_word(files, dice, f"ppt/slides/slide{dice.randint(1, 7)}.xml", "a:t")
