"""A loopback proxy that notes what a brain sends to its model. Headers pass through and are never kept."""

import json
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any
from urllib.parse import urlsplit

from vbench.redaction import Redactor

LARGEST_REQUEST = 16 * 2**20
_TIMEOUT_S = 600
# Each hop sets these for itself.
_OWN_HEADERS = {"host", "connection", "keep-alive", "transfer-encoding", "content-length"}


class RecordingProxy(ThreadingHTTPServer):
    """Forwards every request, with its path, to the host of `upstream` and nowhere else."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.upstream = ""
        self.requests: list[dict[str, Any]] = []

    def server_bind(self) -> None:
        # HTTPServer would look up this machine's name, which can stall for half a minute on macOS.
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def stand_in_for(self, url: str) -> str:
        return urlsplit(url)._replace(scheme="http", netloc=f"127.0.0.1:{self.server_port}").geturl()


class _Forwarder(BaseHTTPRequestHandler):
    server: RecordingProxy

    def do_POST(self) -> None:
        size = int(self.headers.get("Content-Length") or 0)
        if size > LARGEST_REQUEST or self.headers.get("Transfer-Encoding"):
            self.send_error(413, "vbench's recording proxy takes requests of a stated length, up to 16 MiB")
            return
        body = self.rfile.read(size)
        self._note(body)
        target = urlsplit(self.server.upstream)
        connect = HTTPSConnection if target.scheme == "https" else HTTPConnection
        headers = {name: value for name, value in self.headers.items() if name.lower() not in _OWN_HEADERS}
        with closing(connect(target.hostname or "", target.port, timeout=_TIMEOUT_S)) as connection:
            try:
                connection.request(self.command, self.path, body, headers)
                response = connection.getresponse()
            except (OSError, HTTPException) as error:
                self.send_error(502, f"{target.hostname} gave no answer ({type(error).__name__})")
                return
            # If either side hangs up, the other sees just that.
            with suppress(OSError, HTTPException):
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name.lower() not in _OWN_HEADERS:
                        self.send_header(name, value)
                self.end_headers()
                while block := response.read1():
                    self.wfile.write(block)

    do_GET = do_POST

    def _note(self, body: bytes) -> None:
        with suppress(ValueError, RecursionError):
            if isinstance(request := json.loads(body), dict):
                # A client may repeat its credential in the body.
                credentials = {
                    name: value.split()[-1] for name, value in self.headers.items() if value.strip()
                }
                self.server.requests.append(Redactor(credentials).data(request))

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def recording() -> Iterator[RecordingProxy]:
    with RecordingProxy() as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.05], name="proxy", daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
