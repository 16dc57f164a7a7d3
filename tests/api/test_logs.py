import os

from deciban.api.logs import LogStream


def test_a_stalled_reader_loses_old_lines_and_blocks_nothing():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as reader, os.fdopen(writing, "wb"):
        log, written, kept = LogStream(writing, b"%200d\n".__mod__, 1000), 100_000, []
        for number in range(written):
            log.write(number)
        while not kept or kept[-1] < written - 1:
            kept.append(int(reader.readline()))
        log.close()
    assert kept == sorted(kept)
    assert len(kept) < 2000
    assert kept[-1000:] == list(range(written - 1000, written))
