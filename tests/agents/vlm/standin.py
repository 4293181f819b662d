"""A stand-in for a chat API, on a port of its own."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Raw(NamedTuple):
    """An HTTP reply that is no chat reply. Status 0 hangs up."""

    status: int
    body: object = ""
    headers: tuple = ()


def error(status, message, code=None, **headers):
    return Raw(status, {"error": {"message": message, "code": code}}, tuple(headers.items()))


def say(action, point=(500, 500), distance=1.0):
    return json.dumps({"action": action, "point": list(point), "distance": distance})


def question(request):
    """The text of the latest message that has an image."""
    parts = [message["content"] for message in request["messages"] if isinstance(message["content"], list)]
    return parts[-1][-1]["text"]


def two_turns(request):
    """Answers by the request alone, so that flights repeat."""
    turns = sum(message["role"] == "assistant" for message in request["messages"])
    return say("fly", (400, 500), 0.5) if turns < 2 else say("stop")


class StandIn(ThreadingHTTPServer):
    """`answer(request)` gives a reply's text, or a `Raw`. `before` holds answers to give first."""

    daemon_threads = True

    def __init__(self, answer=two_turns, before=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.before, self.model, self.counts_tokens = answer, list(before), "stand-in-1", True
        self.requests, self.keys, self.paths, self.replied = [], [], [], 0
        self.url = f"openai://127.0.0.1:{self.server_port}?model=stand-in"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that gave up has hung up."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.keys.append(self.headers.get("Authorization"))
        server.paths.append(self.path)
        answer = server.before.pop(0) if server.before else server.answer
        answer = answer(request) if callable(answer) else answer
        if not isinstance(answer, Raw):
            server.replied += 1
            choice = {"index": 0, "message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
            usage = {"prompt_tokens": 100, "completion_tokens": 10} if server.counts_tokens else None
            answer = Raw(200, {"object": "chat.completion", "model": server.model, "choices": [choice], "usage": usage})
        if answer.status:
            body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
            self.send_response(answer.status)
            for name, value in (("Content-Type", "application/json"), ("Content-Length", len(body)), *answer.headers):
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *words):
        pass
