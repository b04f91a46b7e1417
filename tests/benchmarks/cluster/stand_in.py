"""An API server over TLS that is light enough to play 5,000 nodes beside the aggregator on a small machine."""

import base64
import collections
import itertools
import json
import socketserver
import ssl
import threading
import time
import urllib.parse
import uuid

from benchmarks.cluster import objects
from harness import COMPACT
from harness.api import Api, collection_of
from harness.certificates import Certificates
from harness.queues import KUEUE, VOLCANO

KINDS = "pods nodes namespaces resourcequotas leases events limitranges nodestates nodeusages nodebudgets budgetrenewals quotausages usagetotals".split()
KINDS += "usagehistories clusterquotausages clusterqueues cohorts localqueues queues podgroups".split()
GROUPS = {"groups": [{"name": KUEUE, "versions": [{"version": "v1beta2"}]}, {"name": VOLCANO, "versions": [{"version": "v1beta1"}]}]}
WRITE_SECONDS = 0.015


class Kind:
    """Objects are kept as JSON text, except pods, which are kept as the few values that differ between them."""

    def __init__(self):
        self.objects, self.events, self.changed = {}, collections.deque(maxlen=20_000), threading.Condition()


class StandIn(Api):
    def __init__(self, folder):
        self.kinds, self.versions, self.version = {kind: Kind() for kind in KINDS}, itertools.count(2), 1
        self.lists = {}  # the keys of each list that is under way
        self.whole_lists = collections.Counter()
        self.pod_templates = {}
        for system in (None, KUEUE, VOLCANO):
            template = objects.with_managed_fields(objects.pod("%(name)s", "%(space)s", "%(node)s", system, "%(queue)s"))
            template["metadata"] |= {"uid": "%(uid)s", "resourceVersion": "%(version)s"}
            self.pod_templates[system] = COMPACT(template)
        stand_in = self

        class Handler(socketserver.StreamRequestHandler):
            disable_nagle_algorithm = True

            def handle(self):
                while first := self.rfile.readline():
                    method, target, _ = first.decode().split()
                    headers = dict(line.decode().lower().split(":", 1) for line in iter(self.rfile.readline, b"\r\n"))
                    if "expect" in headers:
                        self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
                    stand_in.serve(method, target, self.rfile.read(int(headers.get("content-length", 0))), self.wfile.write)

        made, context = Certificates(folder).make("stand-in"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(made.certificate, made.key)
        socketserver.ThreadingTCPServer.request_queue_size, socketserver.ThreadingTCPServer.daemon_threads = 128, True
        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        server.socket, server.handle_error = context.wrap_socket(server.socket, server_side=True), lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.cluster = {"server": f"https://127.0.0.1:{server.server_address[1]}", "certificate-authority-data": base64.b64encode(made.certificate.read_bytes()).decode()}
        self.agent_kubeconfig = self.aggregator_kubeconfig = self.operator_kubeconfig = self.write_kubeconfig(folder / "stand-in.kubeconfig", token="any")
        super().__init__(self.agent_kubeconfig)

    def text_of(self, stored):
        return self.pod_templates[stored["system"]] % stored if isinstance(stored, dict) else stored

    def store(self, kind, key, make, event="MODIFIED"):
        """`make` gets the new resourceVersion. It returns what to store, or None on a conflict."""
        held = self.kinds[kind]
        with held.changed:
            self.version = version = next(self.versions)
            if (stored := make(str(version))) is None:
                return None
            held.objects.pop(key, None) if event == "DELETED" else held.objects.__setitem__(key, stored)
            held.events.append((version, event, stored))
            held.changed.notify_all()
        return stored

    def add(self, item):
        space, kind = item["metadata"].get("namespace", ""), collection_of(item).rsplit("/", 1)[1]
        return json.loads(self.write("POST", kind, space, None, item)[1])

    def add_pod(self, name, space, node, system, queue):
        values = {"name": name, "space": space, "node": node, "system": system, "queue": queue, "uid": str(uuid.uuid4())}
        return self.store("pods", (space, name), lambda version: values | {"version": version}, "ADDED")["uid"]

    def touch_pod(self, name, space, event="MODIFIED"):
        self.store("pods", (space, name), lambda version: self.kinds["pods"].objects[space, name] | {"version": version}, event)

    def remove_pod(self, name, space):
        self.touch_pod(name, space, "DELETED")

    def write(self, method, kind, space, name, sent):
        key, known = (space, name or sent["metadata"]["name"]), self.kinds[kind].objects
        if method != "POST" and key not in known:
            return 404, "{}"

        def make(version):
            if method == "POST" and key in known:
                return None
            item = sent if method == "POST" else json.loads(known[key])
            metadata, before = item["metadata"], item["metadata"].get("resourceVersion")
            if method == "PATCH":
                steps = sent if isinstance(sent, list) else [{"path": "/spec", "value": sent["spec"]}, {"path": "/metadata/resourceVersion", "value": sent["metadata"]["resourceVersion"]}]
                for step in steps:
                    (metadata if step["path"].count("/") == 2 else item)[step["path"].rsplit("/", 1)[1]] = step["value"]
                if metadata["resourceVersion"] != before:
                    return None
            written = [{"manager": "nodeledger", "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}]
            metadata |= {"resourceVersion": version, "generation": metadata.get("generation", 0) + 1, "managedFields": written} | ({"namespace": space} if space else {})
            metadata.setdefault("uid", str(uuid.uuid4()))
            return COMPACT(item)

        text = self.store(kind, key, make, {"POST": "ADDED", "DELETE": "DELETED"}.get(method, "MODIFIED"))
        return (200, text) if text else (409, "{}")

    def list(self, kind, space, query):
        held = self.kinds[kind]
        selector = query.get("labelSelector", "") if kind == "pods" else ""
        self.whole_lists[kind] += not space and not selector
        token, _, first = query.get("continue", "").partition(":")
        if not token:
            with held.changed:
                self.lists[token := uuid.uuid4().hex] = self.version, [each for key, each in held.objects.items() if key[0] == space] if space else list(held.objects.values())
        version, stored = self.lists.pop(token)
        if selector:
            stored = [each for each in stored if each["system"] == KUEUE and each["queue"] in selector]
        first = int(first or 0)
        last = first + int(query.get("limit") or len(stored))
        if last < len(stored):
            self.lists[token] = version, stored
        metadata = {"resourceVersion": str(version), "continue": f"{token}:{last}" if last < len(stored) else ""}
        return f'{{"metadata":{COMPACT(metadata)},"items":[{",".join(map(self.text_of, stored[first:last]))}]}}'

    def watch(self, kind, query, send):
        held, seen = self.kinds[kind], int(query["resourceVersion"])
        send(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        end = time.monotonic() + int(query["timeoutSeconds"])
        while time.monotonic() < end:
            with held.changed:
                held.changed.wait_for(lambda: held.events and held.events[-1][0] > seen, 1)
                news = list(itertools.takewhile(lambda event: event[0] > seen, reversed(held.events)))
            assert len(news) < held.events.maxlen, "the watch has fallen too far behind"
            for seen, event, stored in reversed(news):
                line = f'{{"type":"{event}","object":{self.text_of(stored)}}}\n'
                send(f"{len(line):x}\r\n{line}\r\n".encode())
        send(b"0\r\n\r\n")

    def serve(self, method, target, body, send):
        done = time.monotonic() + WRITE_SECONDS * (method != "GET")
        url = urllib.parse.urlsplit(target)
        query, parts = dict(urllib.parse.parse_qsl(url.query)), url.path.split("/")[3 if url.path.startswith("/api/") else 4 :] or [""]
        space, parts = (parts[1], parts[2:]) if parts[0] == "namespaces" and len(parts) > 2 else ("", parts)
        kind, name = parts[0], parts[1] if len(parts) > 1 else None
        if url.path == "/apis":
            status, text = 200, COMPACT(GROUPS)
        elif "dryRun" in query:
            status, text = 403, COMPACT({"message": 'pods is forbidden: User "operator" cannot create resource "pods"'})
        elif kind not in self.kinds:
            status, text = 404, "{}"
        elif "watch" in query:
            return self.watch(kind, query, send)
        elif method != "GET":
            status, text = self.write(method, kind, space, name, json.loads(body))
        elif name:
            text = self.kinds[kind].objects.get((space, name))
            status, text = (200, self.text_of(text)) if text else (404, "{}")
        else:
            status, text = 200, self.list(kind, space, query)
        time.sleep(max(0, done - time.monotonic()))
        send(f"HTTP/1.1 {status} -\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode())
