"""Serving the page, to this machine alone unless asked, and to no other site that is open in the browser."""

import asyncio
import errno
import ipaddress
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web

from ..core.errors import GestureError, SettingsError

FIRST_PORT = 8710
_PORTS = 10
"""One page for each camera."""
_PATIENCE_S = 30.0
_MOST_BYTES = 1 << 16
_FILES = {"/": "text/html", "/page.js": "text/javascript", "/page.css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Ask = Callable[[str, dict[str, Any]], "Future[Any]"]
"""Hands a request's name and its arguments to whoever can answer."""


def _is_loopback(authority: str) -> bool:
    try:
        host = urlsplit(f"//{authority}").hostname
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _listen(address: str) -> socket.socket:
    try:
        parts = urlsplit(f"//:{address}" if address.isdigit() else f"//{address}")
        ports = range(FIRST_PORT, FIRST_PORT + _PORTS) if parts.port is None else [parts.port]
    except ValueError as error:
        raise SettingsError(f"The page's address {address} is not HOST:PORT. Write it like 0.0.0.0:8710.") from error
    host = parts.hostname or "127.0.0.1"
    for port in ports:
        try:
            return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise SettingsError(
                    f"The page cannot listen on {host}:{port}. Name a port over 1023 on an address of this machine."
                ) from error
    raise SettingsError(f"Port {ports[-1]} is in use. Give the page another address, such as {host}:9000.")


class Server:
    def __init__(self, address: str, ask: Ask) -> None:
        self._ask = ask
        listener = _listen(address)
        host, port = listener.getsockname()[:2]
        self._token = "" if ipaddress.ip_address(host).is_loopback else secrets.token_urlsafe(18)
        self._query = f"?token={self._token}" if self._token else ""
        host = socket.gethostname() if ipaddress.ip_address(host).is_unspecified else host
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}/{self._query}"

        application = web.Application(middlewares=[self._guard], client_max_size=_MOST_BYTES)
        application.add_routes([*(web.get(path, self._file) for path in _FILES), web.post("/{name}", self._answer)])
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(listener), self._loop).result()

    async def _start(self, listener: socket.socket) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _refusal(self, request: web.Request) -> str:
        if self._token:
            if not secrets.compare_digest(ascii(request.query.get("token", "")), ascii(self._token)):
                return "This page needs its token. Open the whole address that was printed at the start."
        # Another site can have its own name resolve to this machine.
        elif not _is_loopback(request.host):
            return "Open this page as localhost or 127.0.0.1."
        origin = request.headers.get("Origin")
        # Another site's JSON needs a preflight, which is never granted.
        is_plain = request.method == "POST" and request.content_type != "application/json"
        if is_plain or (origin and origin.partition("://")[2] != request.host):
            return "Only the page itself may ask this."
        return ""

    @web.middleware
    async def _guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        refusal = self._refusal(request)
        response = web.Response(status=403, text=refusal) if refusal else await handler(request)
        response.headers.update(_HEADERS)
        return response

    async def _file(self, request: web.Request) -> web.Response:
        text = Path(__file__).with_name(request.path[1:] or "page.html").read_text(encoding="utf-8")
        return web.Response(text=text.replace("?TOKEN", self._query), content_type=_FILES[request.path])

    async def _answer(self, request: web.Request) -> web.Response:
        try:
            arguments = await request.json()
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            return web.Response(status=400, text="Send a JSON object.")
        try:
            asked = asyncio.wrap_future(self._ask(request.match_info["name"], arguments))
            answer = await asyncio.wait_for(asked, _PATIENCE_S)
            # What is slow to make, such as a picture, is made here so that no frame waits for it.
            return web.json_response(answer() if callable(answer) else answer)
        except (GestureError, OSError) as error:
            return web.Response(status=400, text=str(error))
        except asyncio.TimeoutError:
            return web.Response(status=503, text="The recognizer does not answer.")
