"""Mark the written answers in your browser. Each entry is saved as you make it."""

import sys
import threading
import webbrowser
from contextlib import suppress

from booktools.commands.grade import create_parser, get_output_directory
from booktools.grading import CourseError
from booktools.grading.gradebook.transactions import open_graded_set
from booktools.grading.web.server import Server


def main(arguments: list[str] | None = None) -> None:
    parser = create_parser("mark", __doc__)
    parser.add_argument(
        "--no-browser", action="store_true", help="only print the address"
    )
    options = parser.parse_args(arguments)
    try:
        gradebook = open_graded_set(get_output_directory(options), options.set)
        if not gradebook.read_sheet():
            raise CourseError(
                f"There are no grades in {gradebook.output_directory}. Run "
                "`python run.py grade` first, and give both commands the same --out."
            )
        server = Server(gradebook)
    except (CourseError, OSError) as error:
        sys.exit(str(error))
    with server, suppress(KeyboardInterrupt):
        print(
            f"Marking at {server.address}\nPress Ctrl-C when you are done.", flush=True
        )
        if not options.no_browser:  # Some browsers return only when they are closed.
            args = (server.address,)
            threading.Thread(target=webbrowser.open, args=args, daemon=True).start()
        server.serve_forever()


if __name__ == "__main__":
    main()
