"""A client, and the service as a process of its own."""

import http.client
import json
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import asdict

SECRETS = {"root": "admin-secret-0123456", "one": "reviewer-secret-0001", "two": "reviewer-secret-0002"}
TOKENS = "root:admin:{root},one:reviewer:{one},two:reviewer:{two}".format(**SECRETS)


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def refusal(self):
        return self.status, self.json["reason"]


@dataclass
class Client:
    address: str
    secret: str | None = None

    def named(self, name):
        return replace(self, secret=SECRETS[name])

    def send(self, path, body=None, method=None, **headers):
        """A GET if there is no body. The content type is curl's unless one is given."""
        headers = {"Content_Type": "application/x-www-form-urlencoded"} | headers
        headers |= {"Authorization": f"Bearer {self.secret}"} if self.secret else {}
        connection = http.client.HTTPConnection(urlsplit(self.address).netloc, timeout=90)
        try:
            connection.request(
                method or ("GET" if body is None else "POST"),
                path,
                json.dumps(body).encode() if isinstance(body, dict | list) else body,
                {name.replace("_", "-"): value for name, value in headers.items()},
            )
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def __call__(self, path, body=None):
        reply = self.send(path, body)
        assert reply.status == 200, reply.body
        return reply.json

    def task(self):
        return self("/v1/models")["notices"]


class ServeProcess(subprocess.Popen):
    def __init__(self, *arguments, **environment):
        command = [sys.executable, "-m", "tagstream", "serve", "--port=0", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        super().__init__(command, env=os.environ | environment, text=True, **pipes)
        address = self.stdout.readline().strip()
        assert address, self.stderr.read()
        self.client = Client(address)

    def __exit__(self, *details):
        self.kill()
        super().__exit__(*details)


def message(example):
    return {"id": example.id, "text": example.text, "spans": [asdict(span) for span in example.spans]}
