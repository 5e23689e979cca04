"""A mock of the OpenAI and Anthropic APIs, on loopback."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    attempt: int
    time: float

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def chat(text="A reason.", finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"content": text, **message}}
    return 200, {"object": "chat.completion", "model": "served-1", "choices": [choice]}, {}


def failure(code, message="No.", **headers):
    return code, {"error": {"message": message}}, headers


class Endpoint(ThreadingHTTPServer):
    """`script(call)` returns a status, a body and headers, or None to drop the connection."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = lambda call: chat()
        self.calls = []
        self.attempts = Counter()
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/v1"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if not sent:  # the client was killed while sending
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.path, headers, json.loads(sent), 0, time.monotonic())
        with server.lock:
            server.attempts[call.prompt] += 1
            call.attempt = server.attempts[call.prompt]
            server.calls.append(call)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        answer = server.script(call)
        with server.lock:
            server.in_flight -= 1
        if answer:
            with suppress(ConnectionError):
                self._send(*answer)

    def _send(self, code, body, headers):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass
