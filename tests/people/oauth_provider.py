"""A small OpenID Connect provider on loopback. It lets in whoever `claims` describes."""

import base64
import hashlib
import json
import secrets
import threading
import time

from joserfc import jwt
from joserfc.jwk import ECKey
from werkzeug import Request, Response
from werkzeug.serving import make_server
from werkzeug.utils import redirect

CLIENT_ID, CLIENT_SECRET = "cubeyard", "swordfish"


class Provider:
    def __init__(self):
        self.claims = {}
        self.forged = {}
        """Replaces claims of the ID token."""
        self.key = self.signing_key = ECKey.generate_key(parameters={"kid": "one"})
        self._grants = {}
        self._server = make_server("127.0.0.1", 0, Request.application(self._answer), threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"
        self.settings = {"oauth_issuer": self.url, "oauth_client_id": CLIENT_ID, "oauth_client_secret": CLIENT_SECRET}
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        if request.path == "/authorize":
            self._grants[code := secrets.token_hex()] = request.args
            result = f"code={code}" if self.claims else "error=access_denied"
            return redirect(f"{request.args['redirect_uri']}?{result}&state={request.args['state']}")
        body = {
            "/.well-known/openid-configuration": self._configuration,
            "/keys": lambda _: {"keys": [self.key.as_dict(private=False)]},
            "/token": self._token,
            "/userinfo": lambda request: request.authorization.token == "access" and self.claims,
        }.get(request.path, lambda _: None)(request)
        return Response(
            json.dumps(body or {"error": "invalid_grant"}), 200 if body else 400, mimetype="application/json"
        )

    def _configuration(self, _request):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "userinfo_endpoint": "userinfo"}
        addresses = {name: f"{self.url}/{path}" for name, path in {**paths, "jwks_uri": "keys"}.items()}
        return {"issuer": self.url, "id_token_signing_alg_values_supported": ["ES256"], **addresses}

    def _token(self, request):
        grant = self._grants.pop(request.form["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(request.form["code_verifier"].encode()).digest()).rstrip(b"=")
        if grant.get("code_challenge") != proof.decode() or request.authorization.password != CLIENT_SECRET:
            return None
        token = {"access_token": "access", "token_type": "Bearer"}
        if "openid" in grant["scope"]:
            now = int(time.time())
            claims = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 600, "nonce": grant["nonce"]}
            claims |= {"sub": self.claims["sub"], **self.forged}
            token["id_token"] = jwt.encode({"alg": "ES256", "kid": "one"}, claims, self.signing_key)
        return token
