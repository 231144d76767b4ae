"""No confirmed entry is lost when grade and mark are killed at random times.

Set CRASH_ROUNDS to run more rounds than the suite does.
"""

import http.client
import os
import random
import subprocess
import sys
import threading
import time
import urllib.error
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from classroom import (
    fetch_answer_page,
    grade_download,
    make_grade_arguments,
    make_notebook,
    post_mark,
    start_mark,
    write_files,
)

ROUND_COUNT = int(os.environ.get("CRASH_ROUNDS", 4))


class Tabs:
    """Posts entries as marking pages do, and records which could now be stored."""

    def __init__(self):
        self.sequence = count()
        self.confirmed = {}  # by student: the last entry that the server confirmed
        self.unanswered = {}  # by student: the later entries that got no reply
        self.confirmed_count = 0

    def post_until_disconnected(self, url, students, rng, has_posted):
        while True:
            student = rng.choice(students)
            entry = (str(rng.randrange(5)), f"Remark {next(self.sequence)}")
            try:
                page_html = fetch_answer_page(url, student, "1b")
                self.unanswered.setdefault(student, []).append(entry)
                post_mark(url, student, "1b", *entry, page_html=page_html)
            except urllib.error.HTTPError:
                raise
            except OSError, http.client.HTTPException:
                return
            self.confirmed[student] = entry
            self.unanswered[student].clear()
            self.confirmed_count += 1
            has_posted.set()


def test_confirmed_entries_survive_kills_and_stale_sheets(tmp_path):
    rng, tabs = random.Random(0), Tabs()
    files = {f"student{index}.ipynb": make_notebook() for index in range(6)}
    download, output_directory = write_files(tmp_path / "in", files), tmp_path / "out"
    students = list(grade_download(download, output_directory))
    stale_sheets = [(output_directory / "grades.csv").read_bytes()]
    for round_index in range(ROUND_COUNT):
        # With a new notebook, grade is killed while it imports or runs it.
        is_new = round_index % 4 == 2
        late_notebook = (
            make_notebook(answer=f"Answer {round_index}") if is_new else make_notebook()
        )
        write_files(download, {f"late{round_index}.ipynb": late_notebook})
        command = [sys.executable, "-m", "booktools.commands.grade"]
        command += make_grade_arguments(download, output_directory)
        has_posted = threading.Event()
        with (
            ThreadPoolExecutor(2) as pool,
            start_mark(output_directory) as (mark_process, url),
        ):
            futures = [
                pool.submit(
                    tabs.post_until_disconnected,
                    *(url, students[tab::2], random.Random(rng.random()), has_posted),
                )
                for tab in range(2)
            ]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as grade_process:
                assert has_posted.wait(120)
                if is_new:
                    time.sleep(rng.uniform(0, 3))
                else:
                    assert grade_process.stdout.readline()  # It is about to write.
                stale_sheets.append((output_directory / "grades.csv").read_bytes())
                (tmp_path / "saved.csv").write_bytes(rng.choice(stale_sheets))
                actions = [grade_process.kill, mark_process.kill]
                actions += [
                    lambda: (tmp_path / "saved.csv").replace(
                        output_directory / "grades.csv"
                    )
                ]
                for action in rng.sample(actions, len(actions)):
                    time.sleep(rng.uniform(0, 0.15))
                    action()
        for future in futures:
            future.result()
        # Half of the rounds start from whatever state the kills left.
        if round_index % 2 or round_index == ROUND_COUNT - 1:
            table = grade_download(download, output_directory)
            students = list(table)
            assert len(students) == 7 + round_index
            for student, entry in tabs.confirmed.items():
                stored = (table[student]["1b"], table[student]["1b remark"])
                assert stored in [entry, *tabs.unanswered[student]]
    print(f"{tabs.confirmed_count} confirmed entries in {ROUND_COUNT} rounds")
