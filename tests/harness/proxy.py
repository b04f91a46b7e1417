"""Stands between a daemon and the real API server, to count its requests and to inject faults."""

import contextlib
import json
import socket
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Proxy:
    def __init__(self, api):
        self.requests = []  # (method, path)
        self.writes = []  # (path, body)
        self.replies = []  # (path, the server's status)
        self.gzipped = []  # the paths whose replies the server compressed
        self._watches, self._muted = [], []
        # May return (status, body, headers) to answer in the server's place. Text goes out as it is, and an iterator's
        # piece by piece.
        self.intercept = lambda method, path: None
        # The same, but asked only once the server has carried the request out.
        self.replace_reply = lambda method, path: None
        self.cuts_are_errors = False
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                proxy.requests.append((self.command, self.path))
                if body:
                    proxy.writes.append((self.path, body))
                try:
                    answer = proxy.intercept(self.command, self.path)
                    self.answer(*answer) if answer else self.forward(body)
                except OSError:
                    pass  # the daemon has hung up

            def answer(self, status, body, headers=None):
                self.send_response(status)
                for name, value in (headers or {}).items():
                    self.send_header(name, value)
                self.end_headers()
                for piece in body if isinstance(body, Iterator) else [body if isinstance(body, str) else json.dumps(body) + "\n"]:
                    self.wfile.write(piece.encode())

            def forward(self, body):
                upstream = api.connect()
                headers = {"Authorization": f"Bearer {api.token}", "Content-Type": self.headers.get("Content-Type", "")}
                headers["Accept-Encoding"] = self.headers.get("Accept-Encoding", "identity")
                upstream.request(self.command, self.path, body or None, headers)
                reply = upstream.getresponse()
                proxy.replies.append((self.path, reply.status))
                if answer := proxy.replace_reply(self.command, self.path):
                    return self.answer(*answer)
                is_gzipped = reply.getheader("Content-Encoding") == "gzip"
                proxy.gzipped += [self.path] * is_gzipped
                # With a length that never comes, a cut watch is an error and not an end, as with a real server's chunks.
                length = {"Content-Length": 2**40} if "watch=true" in self.path and reply.status == 200 and proxy.cuts_are_errors else {}
                self.answer(reply.status, "", length | ({"Content-Encoding": "gzip"} if is_gzipped else {}))
                if "watch=true" in self.path:
                    proxy._watches.append(self)
                while piece := reply.read1():
                    if self not in proxy._muted:
                        self.wfile.write(piece)

            def log_message(self, *_):
                pass

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.05]).start()

    def fail(self, times, matches, *answer):
        """Gives this answer to the next few requests that match."""
        left = [answer] * times
        self.intercept = lambda method, path: left.pop() if left and matches(method, path) else None
        return left

    def cut_watches(self):
        for watch in self._watches:
            with contextlib.suppress(OSError):
                watch.connection.shutdown(socket.SHUT_RDWR)

    def mute_watches(self, part_of_path=""):
        """Those that are open stay so, but carry nothing more."""
        self._muted += [watch for watch in self._watches if part_of_path in watch.path]

    def stop(self):
        self._server.shutdown()
        self._server.server_close()
