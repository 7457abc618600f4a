"""HTTP: the viewer, the health checks, and sessions over WebSocket."""

import ipaddress
import logging
from collections.abc import Awaitable, Callable, Sequence
from importlib.resources import files
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.http import HttpProcessingError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.registry import Collector

from .hub import Front
from .metrics import registry
from .past_route import PastRoute
from .websocket import WebSocketConnection

TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "mjs": "text/javascript",
    "svg": "image/svg+xml",
}
HEADERS = {
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
}
# Seconds between pings. A peer that misses one is dropped.
HEARTBEAT = 20.0
SHUTDOWN_SECONDS = 0.5
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
# Gives the metrics of the world with this name, or of the process. None if there is no such world.
Metrics = Callable[[str | None], Collector | None]


def _host_name(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return False


def cross_site_refusal(request: web.Request, own_name: str, origins: Sequence[str]) -> str | None:
    """Why a request must be refused as cross-site, or None if it is allowed.

    Against DNS rebinding, the Host must be an IP address or a known name. A browser always sends an
    Origin when it opens a WebSocket, so that is checked too.
    """
    if request.path in ("/ws", "/past") and "Origin" not in request.headers:
        return None
    allowed = [origin.lower().rstrip("/") for origin in origins]
    authority = request.headers.get("Host", "").lower()
    known = (
        "localhost",
        own_name.lower(),
        *(_host_name(origin.partition("://")[2]) for origin in allowed),
    )
    if not (name := _host_name(authority)) or not (_is_address(name) or name in known):
        return "This Host is not allowed: name it in an --allow-origin."
    origin = request.headers.get("Origin")
    if origin is None or origin.lower() in (
        f"http://{authority}",
        f"https://{authority}",
        *allowed,
    ):
        return None
    return "This Origin is not allowed: add it with --allow-origin."


def pages() -> dict[str, tuple[bytes, str]]:
    folders = [("", files("garrison.server") / "viewer"), ("", files("garrison.protocol") / "js")]
    found = {}
    for path, folder in folders:
        for file in folder.iterdir():
            if file.is_dir():
                folders.append((f"{path}{file.name}/", file))
            elif (suffix := file.name.rpartition(".")[2]) in TYPES:
                found[path + file.name] = file.read_bytes(), TYPES[suffix]
    return found | {"": found["index.html"]}


def make_app(
    front: Front, metrics: Metrics, own_name: str, origins: Sequence[str]
) -> web.Application:
    served, past = pages(), PastRoute(front)

    def guarded(handler: Handler) -> Handler:
        async def check(request: web.Request) -> web.StreamResponse:
            if reason := cross_site_refusal(request, own_name, origins):
                raise web.HTTPForbidden(text=reason + "\n")
            return await handler(request)

        return check

    async def page(request: web.Request) -> web.Response:
        if request.match_info["name"] not in served:
            raise web.HTTPNotFound
        body, kind = served[request.match_info["name"]]
        # The Origin has passed the guard, so its pages may import the JavaScript client.
        origin = {
            "Access-Control-Allow-Origin": request.headers.get("Origin", ""),
            "Vary": "Origin",
        }
        return web.Response(body=body, content_type=kind, charset="utf-8", headers=HEADERS | origin)

    async def socket(request: web.Request) -> web.StreamResponse:
        if (room := front.entrance()) is None:
            raise web.HTTPServiceUnavailable(text=f"{front.trouble()}\n")
        # aiohttp drops a message far past the limit. A smaller excess gets a proper error.
        most = 2 * room.audience.limits.message_bytes
        stream = web.WebSocketResponse(compress=False, heartbeat=HEARTBEAT, max_msg_size=most)
        await stream.prepare(request)
        if request.path == "/past":
            await past.serve(room, stream, request.transport)
        else:
            await WebSocketConnection(front, room, stream, request.transport).run()
        return stream

    async def healthy(_request: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(_request: web.Request) -> web.Response:
        if trouble := front.trouble():
            raise web.HTTPServiceUnavailable(text=f"{trouble}\n")
        room = front.entrance()
        if room and len(room.audience.members) >= room.audience.limits.connections:
            raise web.HTTPServiceUnavailable(text="full\n")
        return web.Response(text="ok\n")

    async def serve_metrics(request: web.Request) -> web.Response:
        if (collector := metrics(request.query.get("world"))) is None:
            raise web.HTTPNotFound(text="This process has no such world.\n")
        body = generate_latest(registry(collector))
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    routes = {
        "/healthz": healthy,
        "/readyz": ready,
        "/metrics": serve_metrics,
        "/ws": guarded(socket),
        "/past": guarded(socket),
        "/{name:.*}": guarded(page),
    }
    app.add_routes(web.get(path, handler) for path, handler in routes.items())
    return app


def _http_logger() -> logging.Logger:
    """A logger for aiohttp that drops the traceback for a client that does not speak HTTP."""
    logger = logging.getLogger("garrison.http")
    logger.addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
    )
    return logger


def make_runner(
    front: Front, metrics: Metrics, own_name: str, origins: Sequence[str]
) -> web.AppRunner:
    app = make_app(front, metrics, own_name, origins)
    return web.AppRunner(
        app, access_log=None, shutdown_timeout=SHUTDOWN_SECONDS, logger=_http_logger()
    )
