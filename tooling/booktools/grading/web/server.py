"""Serve the marking page on the loopback interface, under a secret URL token."""

import json
import mimetypes
import secrets
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, urlsplit

from booktools.grading import CourseError
from booktools.grading.gradebook.transactions import Gradebook
from booktools.grading.reports import feedback
from booktools.grading.web import marking
from booktools.grading.web.marking import AnswerLocation

SCRIPT_PATH = Path(__file__).parent / "templates" / "marking.js"
MAX_REQUEST_BYTES = 100_000
HTML, TEXT = "text/html; charset=utf-8", "text/plain; charset=utf-8"
# None of these can run a script.
INLINE_CONTENT_TYPES = {"application/pdf", "image/png", "image/jpeg"}
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; "
    "script-src {script}; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)


class Server(ThreadingHTTPServer):
    def __init__(self, gradebook: Gradebook) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.gradebook = gradebook
        self.token = secrets.token_urlsafe(24)
        self.address = f"http://127.0.0.1:{self.server_port}/{self.token}/"
        self.request_lock = threading.Lock()  # MathJax typesets one document at a time.


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        self._handle_request(self._handle_get)

    def do_POST(self) -> None:
        self._handle_request(self._handle_post)

    def _handle_request(self, method: Callable[[list[str]], None]) -> None:
        token, _, route = urlsplit(self.path).path.removeprefix("/").partition("/")
        if not secrets.compare_digest(token.encode(), self.server.token.encode()):
            message = "Open the address that `python run.py mark` printed."
            return self._send_response(message, TEXT, HTTPStatus.FORBIDDEN)
        try:
            with self.server.request_lock:
                method(route.split("-"))
        except marking.ValidationError as error:
            reply = json.dumps({"text": str(error), "seen": error.seen})
            self._send_response(reply, "application/json", HTTPStatus.CONFLICT)
        except LookupError, ValueError, TypeError:
            self._send_response("There is no such answer.", TEXT, HTTPStatus.NOT_FOUND)
        except ConnectionError:
            pass  # The browser closed the connection.
        except (CourseError, OSError) as error:
            self._send_response(str(error), TEXT, HTTPStatus.INTERNAL_SERVER_ERROR)

    def _handle_get(self, route: list[str]) -> None:
        gradebook = self.server.gradebook
        match route:
            case ["marking.js"]:
                self._send_response(SCRIPT_PATH.read_bytes(), "text/javascript")
            case ["class"]:
                self._send_response(marking.render_page(gradebook, None), HTML)
            case [""] | ["after", _, _]:
                after = AnswerLocation(*route[1:]) if route[0] else None
                answer = marking.find_next_answer(gradebook, after)
                target = f"{answer.problem}-{answer.key}" if answer else "class"
                self._send_response("", TEXT, HTTPStatus.SEE_OTHER, Location=target)
            case ["feedback", key]:
                feedback.write_page(gradebook, key, row := gradebook.read_sheet()[key])
                self._send_response(
                    feedback.get_page_path(
                        gradebook.output_directory, row.student
                    ).read_bytes(),
                    HTML,
                )
            case ["file", key, index] if (
                submission := gradebook.records.load_submission(key)
            ):
                self._send_file(Path(submission.others[int(index)]))
            case _:
                self._send_response(
                    marking.render_page(gradebook, AnswerLocation(*route)), HTML
                )

    def _handle_post(self, route: list[str]) -> None:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_REQUEST_BYTES:
            raise marking.ValidationError(
                f"The entry exceeds {MAX_REQUEST_BYTES:,} bytes."
            )
        entry = json.loads(self.rfile.read(length))
        reply = marking.save_entry(self.server.gradebook, AnswerLocation(*route), entry)
        self._send_response(json.dumps(reply), "application/json")

    def _send_file(self, path: Path) -> None:
        if path.is_symlink() or not path.is_file():
            raise CourseError(f"{path} is missing or is a symbolic link.")
        content_type = mimetypes.guess_type(path.name)[0]
        disposition = "inline" if content_type in INLINE_CONTENT_TYPES else "attachment"
        name = quote(path.name, errors="replace")
        headers = {"Content-Disposition": f"{disposition}; filename*=UTF-8''{name}"}
        content_type = (
            content_type
            if content_type in INLINE_CONTENT_TYPES
            else "application/octet-stream"
        )
        self._send_response(path.read_bytes(), content_type, HTTPStatus.OK, **headers)

    def _send_response(
        self,
        body: str | bytes,
        content_type: str,
        status: HTTPStatus = HTTPStatus.OK,
        **headers: str,
    ) -> None:
        payload = body.encode(errors="replace") if isinstance(body, str) else body
        self.send_response(status)
        policy = CONTENT_SECURITY_POLICY.format(
            script=f"{self.server.address}marking.js"
        )
        for name, value in {
            "Content-Type": content_type,
            "Content-Length": str(len(payload)),
            "Content-Security-Policy": policy,
            "Cache-Control": "no-store",
            "Referrer-Policy": "no-referrer",  # or a link would leak the token
            "X-Content-Type-Options": "nosniff",
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_: object, **__: object) -> None:
        pass
