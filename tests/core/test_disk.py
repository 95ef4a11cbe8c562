from concurrent.futures import ThreadPoolExecutor

from docrelay.core.disk import Appender, read_rows
from docrelay.core.errors import WriteFailure


def test_each_of_many_threads_finds_its_row_on_disk_when_its_append_returns(tmp_path):
    appender = Appender(path := tmp_path / "rows.jsonl")

    def append(number):
        appender.append({"n": number}, sync=number % 2 == 0)
        return f'{{"n":{number}}}\n' in path.read_text()

    with ThreadPoolExecutor(64) as pool:
        assert all(pool.map(append, range(600)))
    assert sorted(row["n"] for row in read_rows(path)) == list(range(600))


def test_every_thread_learns_of_a_failed_write_and_later_ones_succeed(tmp_path):
    appender = Appender(path := tmp_path / "missing" / "rows.jsonl")
    with ThreadPoolExecutor(64) as pool:
        appends = [pool.submit(appender.append, {"n": number}) for number in range(300)]
    assert {type(append.exception()) for append in appends} == {WriteFailure}
    path.parent.mkdir()
    appender.append({"n": 0})
    assert list(read_rows(path)) == [{"n": 0}]
