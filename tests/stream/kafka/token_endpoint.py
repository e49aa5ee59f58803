"""An OAuth token endpoint on loopback. Its tokens are unsigned JWTs, whose expiry and scope Kafka checks."""

import base64
import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote_plus

SECRET = "s3cret: +with/odd=marks"


def _encoded(part):
    return base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")


class TokenEndpoint(ThreadingHTTPServer):
    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}/token"
        self.lifetime, self.forced_reply, self.issued, self.forms = 3600, None, [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def reply(self, authorization, form):
        self.forms.append(form)
        client, secret = map(unquote_plus, base64.b64decode(authorization.split()[1]).decode().split(":"))
        if self.forced_reply:
            return self.forced_reply
        if secret != SECRET or form["grant_type"] != "client_credentials":
            return 401, {"error": "invalid_client", "error_description": f"{secret} is wrong"}
        now = time.time()
        claims = {
            "sub": client,
            "iat": now - 1,
            "exp": now + self.lifetime,
            "scope": form.get("scope", "none"),
        }
        self.issued.append(f"{_encoded({'alg': 'none'})}.{_encoded(claims)}.")
        return 200, {
            "access_token": self.issued[-1],
            "token_type": "Bearer",
            "expires_in": str(self.lifetime),
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, reply = self.server.reply(self.headers["Authorization"], form)
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Location", self.server.url)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
