"""The model behind every product, and a meter that counts what each asks of it."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible API. Only the evaluation holds its key, never a product."""

    url: str
    model: str
    key: str = field(repr=False)

    def complete(self, body: dict[str, Any], labels: dict[str, str]) -> dict[str, Any]:
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.key}"}
        sent = json.dumps({**body, "model": self.model}).encode()
        url = f"{self.url.rstrip('/')}/chat/completions"
        with urlopen(Request(url, sent, headers | labels)) as response:
            answer: dict[str, Any] = json.load(response)
        return answer


@dataclass(frozen=True)
class Exchange:
    #: The messages before the model first spoke, which all turns of a conversation share.
    opening: str
    start: float
    end: float
    input_tokens: int
    cached_tokens: int
    output_tokens: int

    @classmethod
    def of(cls, body: dict[str, Any], answer: dict[str, Any], start: float) -> "Exchange":
        roles = [message["role"] for message in body["messages"]] + ["assistant"]
        opening = json.dumps(body["messages"][: roles.index("assistant")])
        usage = answer["usage"]
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        end = time.monotonic()
        return cls(opening, start, end, usage["prompt_tokens"], cached, usage["completion_tokens"])


def rounds(exchanges: list[Exchange]) -> int:
    """A turn waits for its conversation's last one, and a new conversation for all that had ended."""
    depths: list[tuple[Exchange, int]] = []
    for exchange in sorted(exchanges, key=lambda it: it.start):
        own = [depth for it, depth in depths if it.opening == exchange.opening]
        ended = [depth for it, depth in depths if it.end <= exchange.start]
        depths.append((exchange, 1 + max(own or ended, default=0)))
    return max((depth for _, depth in depths), default=0)


@contextmanager
def metered(endpoint: Endpoint, exchanges: list[Exchange]) -> Iterator[str]:
    """Yield a loopback URL that stands for the endpoint, and note each exchange through it."""

    class Meter(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            start = time.monotonic()
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            labels = {k: v for k, v in self.headers.items() if k.lower().startswith("x-curiam-")}
            try:
                answer = endpoint.complete(body, labels)
                exchanges.append(Exchange.of(body, answer, start))
                status, content = 200, json.dumps(answer).encode()
            except HTTPError as error:
                status, content = error.code, error.read()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Meter) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
