import threading

import pytest

from booktools.grading.web.server import Server


@pytest.fixture
def serve():
    """Starts marking servers, and stops them after the test."""
    servers = []

    def start_server(gradebook):
        servers.append(server := Server(gradebook))
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        return server

    yield start_server
    for server in servers:
        server.shutdown()
        server.server_close()
