"""The marking page loses no entry to another tab, the grader or a spreadsheet."""

import json
import queue
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from axe_playwright_python.sync_playwright import Axe
from classroom import (
    SAMPLES,
    SMALL,
    edit_row,
    grade_download,
    insert_cells,
    make_notebook,
    make_text_cell,
    read_feedback,
    read_lines,
    read_rows,
    save_lines,
    write_files,
)
from playwright.sync_api import expect

from booktools.commands import mark as mark_command
from booktools.grading.files import compute_digest
from booktools.grading.gradebook import transactions
from booktools.grading.gradebook.transactions import Gradebook
from booktools.grading.web import marking
from booktools.grading.web.marking import AnswerLocation, ValidationError
from booktools.grading.web.server import Server

SUBMISSIONS = {
    "ana.ipynb": make_notebook(answer=r"$a \ne b$"),
    "ben.ipynb": insert_cells(
        make_notebook(answer=None), make_text_cell("1b is down here.")
    ),
    "cy.ipynb": make_notebook(),
    "cy.html": b"<script>alert(1)</script>",
}


@pytest.fixture
def gradebook(tmp_path):
    grade_download(write_files(tmp_path / "in", SUBMISSIONS), tmp_path / "out")
    return Gradebook(tmp_path / "out", SMALL)


@pytest.fixture
def tab(browser, gradebook, monkeypatch):
    """A page served by the mark command, which runs in a thread."""
    servers = queue.Queue()

    def create_server(*arguments):
        servers.put(server := Server(*arguments))
        return server

    monkeypatch.setattr(mark_command, "Server", create_server)
    arguments = [
        str(SAMPLES / "small.md"),
        "--out",
        str(gradebook.output_directory),
        "--no-browser",
    ]
    threading.Thread(target=mark_command.main, args=[arguments], daemon=True).start()
    server = servers.get(timeout=60)
    with browser.new_context() as context:
        opened = context.new_page()
        opened.server = server
        opened.goto(server.address)
        yield opened
    server.shutdown()


def regrade_class(gradebook, files=None):
    return grade_download(
        write_files(gradebook.output_directory.parent / "in", files or {}),
        gradebook.output_directory,
    )


def get_stored_entry(gradebook, student):
    return marking._get_stored_entry(
        gradebook.read_sheet()[compute_digest(student)], SMALL.problems[1]
    )


def save_entry(gradebook, student, mark, remark="", before=None):
    entry = {
        "mark": mark,
        "remark": remark,
        "seen": before or get_stored_entry(gradebook, student),
    }
    return marking.save_entry(
        gradebook, AnswerLocation("1b", compute_digest(student)), entry
    )


def read_entries(gradebook):
    return [
        (row["1b"], row["1b remark"])
        for row in read_rows(gradebook.output_directory).values()
    ]


def type_and_wait(tab, keys, student):
    """Type `keys`, and wait until the page shows `student`."""
    tab.keyboard.type(keys)
    expect(tab.locator("h1")).to_contain_text(student)


def wait_for_save(tab, text):
    """A context that waits for the response to an entry that contains `text`."""
    return tab.expect_response(lambda reply: text in (reply.request.post_data or ""))


def wait_until_idle(tab):
    expect(tab.locator("#entry")).not_to_have_attribute("aria-busy", "true")


def submit_entry(tab):
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def test_keyboard_marks_every_answer(tab, gradebook):
    expect(tab.locator("#answer mjx-container")).to_be_visible()
    expect(tab.locator(".rubric")).to_contain_text("All or nothing")
    expect(tab.locator("header")).to_contain_text("3 left to do")
    tab.keyboard.type("2,5\n")
    expect(tab.locator("textarea")).to_be_focused()  # A deduction prompts for a remark.
    tab.keyboard.type("Say <why> $x$.")
    submit_entry(tab)
    expect(tab.locator("#other-writing")).to_contain_text("1b is down here.")
    assert not Axe().run(tab).response["violations"]
    tab.keyboard.press("a")
    submit_entry(tab)
    expect(tab.locator("main")).to_contain_text("Files to read: cy.html")
    tab.keyboard.type("4")
    submit_entry(tab)
    expect(tab.locator("h1")).to_have_text("Everything is marked")
    table = read_rows(gradebook.output_directory)
    assert [row["score"] for row in table.values()] == ["5.5", "5.5", "7"]
    assert table["ben"]["1b remark"] == "Say <why> $x$."
    assert "Say &lt;why&gt; <mjx-container" in read_feedback(
        gradebook.output_directory, "ben"
    )


def test_entry_autosaves_and_escape_reverts_it(tab, gradebook):
    for key, mark in (("4", "4"), ("Escape", "")):
        with tab.expect_response(lambda response: response.request.method == "POST"):
            tab.keyboard.press(key)
        assert read_rows(gradebook.output_directory)["ana"]["1b"] == mark


def test_keys_pressed_during_navigation_apply_to_next_answer(tab, gradebook):
    with tab.server.request_lock:  # The server is busy.
        tab.keyboard.type("4\n1")
        assert tab.evaluate("document.forms[0].mark.value") == "4"
    expect(tab.locator("h1")).to_contain_text("ben")
    with tab.server.request_lock:
        tab.keyboard.type(".5\nToo short.\n3,7")
        tab.keyboard.press("Backspace")
        tab.keyboard.type("5\nClose.\n")
    expect(tab.locator("h1")).to_have_text("Everything is marked")
    marks = read_entries(gradebook)
    assert marks == [("4", ""), ("1.5", "Too short."), ("3.5", "Close.")]


def test_back_and_reload_show_matching_student_and_mark(tab, gradebook):
    tab.keyboard.type("4\n")
    expect(tab.locator("h1")).to_contain_text("ben")
    tab.reload()
    expect(tab.locator("h1")).to_contain_text("ben")
    tab.keyboard.type("4\n")
    expect(tab.locator("h1")).to_contain_text("cy")
    tab.evaluate("history.back()")
    expect(tab.locator("h1")).to_contain_text("ben")
    expect(tab.locator("input")).to_have_value("4")


def test_failed_save_shows_error_and_blocks_navigation(tab, gradebook):
    failure = tab.locator("#saved.failed")
    tab.keyboard.type("9\n")
    expect(failure).to_contain_text("from 0 to 4")
    edit_row(gradebook.output_directory, "ben", _1b="oops")
    tab.fill("input", "4")
    expect(failure).to_contain_text("row 3 (ben)")
    tab.server.shutdown()
    tab.server.server_close()
    tab.keyboard.press("Enter")
    expect(failure).to_contain_text("The mark command has stopped")
    expect(tab.locator("input")).to_have_value("4")
    assert read_rows(gradebook.output_directory)["ana"]["1b"] == ""


@pytest.fixture
def conflicting_tab(tab):
    """A tab in which ana was marked after another tab had saved her entry."""
    other_tab = tab.context.new_page()
    other_tab.goto(tab.url)
    type_and_wait(other_tab, "3\nFrom tab A.\n", "ben")
    tab.keyboard.type("1\n")
    expect(tab.locator("#saved.failed")).to_contain_text("3 and “From tab A.”")
    tab.keyboard.type("From tab B.\n")
    wait_until_idle(tab)
    return tab


def test_conflict_is_not_resolved_by_typing(conflicting_tab, gradebook):
    tab = conflicting_tab
    assert read_entries(gradebook)[0] == ("3", "From tab A.")
    for key in ("Enter", "Tab", "Space", "Enter"):
        tab.keyboard.press(key)
        wait_until_idle(tab)
    with wait_for_save(tab, "Last attempt."):
        tab.fill("textarea", "Last attempt.")
    expect(tab.locator("#conflict")).to_be_visible()
    expect(tab.locator("h1")).to_contain_text("ana")
    assert read_entries(gradebook)[0] == ("3", "From tab A.")
    assert not Axe().run(tab).response["violations"]


def test_overwrite_button_saves_entry_and_escape_reverts_it(conflicting_tab, gradebook):
    tab = conflicting_tab
    tab.get_by_role("button", name="Overwrite").click()
    expect(tab.locator("#saved")).to_have_text("Saved.")
    assert read_entries(gradebook)[0] == ("1", "From tab B.")
    with wait_for_save(tab, '"remark":"From tab A."'):
        tab.keyboard.press("Escape")
    assert read_entries(gradebook)[0] == ("3", "From tab A.")


@pytest.mark.parametrize("keys", [["Escape"], ["Shift+Tab", "Space"]])
def test_keep_button_and_escape_load_stored_entry(conflicting_tab, gradebook, keys):
    tab = conflicting_tab
    for key in ("Shift+Tab", *keys):
        tab.keyboard.press(key)
    expect(tab.locator(".students [aria-current] small")).to_have_text("3")
    expect(tab.locator("textarea")).to_have_value("From tab A.")
    expect(tab.locator("#conflict")).to_be_hidden()
    assert read_entries(gradebook)[0] == ("3", "From tab A.")


@pytest.mark.parametrize("is_buffered", [False, True])
def test_tab_key_moves_from_mark_to_remark(tab, gradebook, is_buffered):
    tab.keyboard.type("2\nVague.")
    with tab.server.request_lock if is_buffered else nullcontext():
        tab.keyboard.press("Enter")
        if not is_buffered:
            expect(tab.locator("h1")).to_contain_text("ben")
        tab.keyboard.type("1")
        tab.keyboard.press("Tab")
        tab.keyboard.type("Loss part is absent\n")
    expect(tab.locator("h1")).to_contain_text("cy")
    expected = [("2", "Vague."), ("1", "Loss part is absent"), ("", "")]
    assert read_entries(gradebook) == expected


@pytest.mark.parametrize("prose", ["a good answer", "Nice idea"])
def test_prose_in_mark_field_marks_nothing(tab, gradebook, prose):
    type_and_wait(tab, "2\nVague.\n", "ben")
    type_and_wait(tab, "4\n", "cy")
    tab.keyboard.type(f"{prose}\n")
    expect(tab.locator("#saved.failed")).to_contain_text(prose.replace(" ", ""))
    assert read_entries(gradebook) == [("2", "Vague."), ("4", ""), ("", "")]


@pytest.mark.parametrize("character", ["a", "ф"])
def test_letter_selects_remark_and_enter_applies_it(tab, gradebook, character):
    type_and_wait(tab, "2\nVague.\n", "ben")
    # Playwright's keyboard has only the US layout.
    event = {"type": "keyDown", "code": "KeyA", "key": character, "text": character}
    tab.context.new_cdp_session(tab).send("Input.dispatchKeyEvent", event)
    expect(tab.locator("#remarks .selected")).to_contain_text("Vague.")
    assert read_entries(gradebook)[1] == ("", "")
    type_and_wait(tab, "\n", "cy")
    assert read_entries(gradebook)[1] == ("2", "Vague.")


def test_remark_letters_are_stable_when_a_remark_becomes_unused(tab, gradebook):
    edit_row(gradebook.output_directory, "cy", _1b="0", _1b_remark="From the sheet.")
    with wait_for_save(tab, "Vag"):  # An autosaved draft must not consume a letter.
        tab.keyboard.type("2\nVag")
    type_and_wait(tab, "ue.\n", "ben")
    type_and_wait(tab, "1\nWrong.\n", "Everything is marked")
    tab.goto(f"{tab.server.address}1b-{compute_digest('ana')}")
    buttons = tab.locator("#remarks button")
    expect(buttons).to_have_text(["a 2 Vague.", "b 1 Wrong.", "0 From the sheet."])
    type_and_wait(tab, "b\n", "Everything is marked")
    tab.goto(f"{tab.server.address}1b-{compute_digest('ben')}")
    expect(buttons).to_have_text(["b 1 Wrong.", "0 From the sheet."])


def test_changed_answer_is_requeued_and_rejects_stale_mark(gradebook):
    save_entry(gradebook, "ana", "4", "Old remark.")
    before = get_stored_entry(gradebook, "ana")
    regrade_class(gradebook, {"ana.ipynb": make_notebook(answer="New.")})
    with pytest.raises(ValidationError, match="new answer"):
        save_entry(gradebook, "ana", "3", before=before)
    answer = marking.find_next_answer(gradebook, None)
    html = marking.render_page(gradebook, answer)
    assert "changed since you gave it 4" in html and "></textarea>" in html
    assert save_entry(gradebook, "ana", "4")["status"] == "done"
    assert regrade_class(gradebook)["ana"]["score"] == "7"


def test_commented_code_is_shown_only_beside_a_blank_answer(gradebook):
    commented = "def total(counts):  # as in 1b\n    return sum(counts)"
    for answer, shown in (("Here.", False), (None, True)):
        regrade_class(
            gradebook, {"ana.ipynb": make_notebook(answer=answer, total=commented)}
        )
        assert (
            "as in 1b"
            in marking.render_page(
                gradebook, AnswerLocation("1b", compute_digest("ana"))
            )
        ) == shown


def test_entries_saved_during_grading_are_kept(gradebook):
    def mark_student(student):  # as a separate process would
        for points in "1234":
            other_gradebook = Gradebook(gradebook.output_directory, SMALL)
            with other_gradebook.lock_sheet() as sheet:
                key = compute_digest(student)
                other_gradebook.record_entry(
                    key, sheet[key], "1b", float(points), student
                )
                other_gradebook.write_sheet(sheet)

    with ThreadPoolExecutor(3) as pool:
        marked = pool.map(mark_student, ["ana", "ben", "cy"])
        regrade_class(gradebook, {"dee.ipynb": make_notebook(answer="Late.")})
        list(marked)
    marks = read_entries(gradebook)
    assert marks == [("4", "ana"), ("4", "ben"), ("4", "cy"), ("", "")]


def test_stale_spreadsheet_save_keeps_marks_from_both_sources(gradebook):
    stale_rows = read_lines(gradebook.output_directory)
    save_entry(gradebook, "ana", "1", "First.")
    save_entry(gradebook, "ana", "2", "Second.")
    save_entry(gradebook, "ben", "3")
    save_lines(gradebook.output_directory, stale_rows)
    edit_row(gradebook.output_directory, "ben", _1b="4")
    edit_row(gradebook.output_directory, "cy", _1b="0")
    table = regrade_class(gradebook)
    assert [row["1b"] for row in table.values()] == ["2", "4", "0"]
    assert table["ana"]["1b remark"] == "Second."
    assert table["ben"]["your note"] == "The marking page had 3 for 1b."
    edit_row(
        gradebook.output_directory, "ana", _1b=""
    )  # on a sheet that includes the entry
    assert regrade_class(gradebook)["ana"]["1b"] == ""


def test_entry_persists_when_sheet_is_locked(gradebook, monkeypatch):
    def deny_write(path, content):
        if path == gradebook.path:
            raise PermissionError

    with monkeypatch.context() as windows:
        windows.setattr(transactions, "write_atomically", deny_write)
        assert "spreadsheet" in save_entry(gradebook, "ana", "4")["text"]
    assert (
        read_rows(gradebook.output_directory)["ana"]["1b"] == ""
        and regrade_class(gradebook)["ana"]["1b"] == "4"
    )


def test_server_requires_token_and_sends_html_as_attachment(gradebook, serve):
    server = serve(gradebook)
    get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    assert server.server_address[0] == "127.0.0.1"
    entry = json.dumps(
        {"mark": "4", "remark": "", "seen": get_stored_entry(gradebook, "ana")}
    ).encode()
    for body in (None, entry):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            get(f"{server.address[:-2]}/1b-{compute_digest('ana')}", body)
    assert read_rows(gradebook.output_directory)["ana"]["1b"] == ""
    with get(f"{server.address}file-{compute_digest('cy')}-0") as reply:
        assert reply.headers["Content-Disposition"].startswith("attachment")
        assert reply.read() == SUBMISSIONS["cy.html"]


def test_mark_without_grades_names_grade_command(tmp_path):
    with pytest.raises(SystemExit, match=r"run\.py grade"):
        mark_command.main(["ps1", "--out", str(tmp_path)])
