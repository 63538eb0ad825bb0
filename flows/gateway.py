"""What stands before Prefect's server: it hands /tripmill/ to the review pages, and repeats what Prefect refuses."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tripmill.review.addresses import ROOT

_ONLY_OURSELVES = b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
_PAUSES_S = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)


@dataclass(frozen=True)
class Gateway:
    """An ASGI application in front of two others."""

    prefect: ASGIApp
    pages: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.prefect(scope, receive, send)
        elif f"{scope['path']}/".startswith(f"{ROOT}/"):
            await self.pages(scope, receive, send)
        else:
            with suppress(ClientDisconnect):
                await self._ask_until_answered(scope, receive, send)

    async def _ask_until_answered(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Prefect answers 503 while SQLite is busy. Its Python client then asks again, but its UI does not."""
        body = await Request(scope, receive).body()
        for pause_s in _PAUSES_S:
            if await _Attempt(body, receive, send, may_repeat=True).is_answered_by(self.prefect, scope):
                return
            await asyncio.sleep(pause_s)
        await _Attempt(body, receive, send, may_repeat=False).is_answered_by(self.prefect, scope)


@dataclass
class _Attempt:
    """One try at a request. If it `may_repeat`, an answer of 503 is kept from the client."""

    unread_body: bytes | None
    from_client: Receive
    to_client: Send
    may_repeat: bool
    is_held_back: bool = False

    async def is_answered_by(self, app: ASGIApp, scope: Scope) -> bool:
        try:
            await app(dict(scope), self._receive, self._send)
        except Exception:  # Starlette raises an error again once it has answered for it
            if not self.is_held_back:
                raise
        return not self.is_held_back

    async def _receive(self) -> Message:
        if self.unread_body is None:
            return await self.from_client()
        message = {"type": "http.request", "body": self.unread_body}
        self.unread_body = None
        return message

    async def _send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.is_held_back = self.may_repeat and message["status"] == HTTPStatus.SERVICE_UNAVAILABLE
            message["headers"] = [*message.get("headers", ()), (b"content-security-policy", _ONLY_OURSELVES)]
        if not self.is_held_back:
            await self.to_client(message)
