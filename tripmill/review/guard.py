"""Who may use the review pages: whoever has the password, from these pages themselves."""

import binascii
import secrets
from base64 import b64decode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

_SIGN_IN = "Sign in with the line in the project's ui-password: the user is before its colon, and the password after."
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True)
class Guard:
    """A middleware. `password` is the line `user:password`."""

    password: str

    async def __call__(self, request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response: Response
        if _is_from_elsewhere(request):
            response = PlainTextResponse("Other sites cannot use these pages.", HTTPStatus.FORBIDDEN)
        elif not self._is_signed_in(request):
            challenge = {"WWW-Authenticate": 'Basic realm="tripmill", charset="UTF-8"'}
            response = PlainTextResponse(_SIGN_IN, HTTPStatus.UNAUTHORIZED, challenge)
        else:
            response = await answer(request)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def _is_signed_in(self, request: Request) -> bool:
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        try:
            given = b64decode(credentials.encode("latin-1"))
        except binascii.Error:
            return False
        return scheme.lower() == "basic" and secrets.compare_digest(given, self.password.encode())


def _is_from_elsewhere(request: Request) -> bool:
    """A browser sends the password along with any site's request. So another site may only link to a page."""
    own_origin = f"{request.url.scheme}://{request.headers.get('host')}"
    if request.headers.get("origin", own_origin) != own_origin:
        return True
    is_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
    return request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and not is_link
