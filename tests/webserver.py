"""A small web server on loopback that a test controls."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def web_server(answer):
    """`answer(request, body)` gives (status, body) or (status, body, headers). Yields the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            status, body, *headers = answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in (
                {"Content-Type": "application/json", "Content-Length": len(data)} | dict(*headers)
            ).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_HEAD = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
