"""Self-signed certificates for loopback."""

import contextlib
import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace


class Certificates:
    def __init__(self, folder):
        self.folder = folder

    def make(self, name):
        made = SimpleNamespace(certificate=self.folder / f"{name}.crt", key=self.folder / f"{name}.key")
        command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN={name}".split()
        files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", made.certificate, "-keyout", made.key]
        subprocess.run(command + files, check=True, capture_output=True)
        return made

    @contextlib.contextmanager
    def serve(self, document):
        """Answers every path over HTTPS. Its `requests` are (path, authorization)."""

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.server.requests.append((self.path, self.headers["Authorization"]))
                body = json.dumps(document).encode()
                self.send_response(200)
                self.send_header("Content-Length", len(body))
                self.end_headers()
                self.wfile.write(body)

        made, context = self.make("served"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(made.certificate, made.key)
        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            server.socket, server.requests = context.wrap_socket(server.socket, server_side=True), []
            threading.Thread(target=server.serve_forever, args=[0.05]).start()
            try:
                yield server
            finally:
                server.shutdown()
