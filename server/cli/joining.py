"""The options with which a server or a gateway joins a cluster."""

import ssl
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import SplitResult, unquote, urlsplit

import click

from ..cluster.settings import Nats

F = TypeVar("F", bound=Callable[..., Any])
PRESENT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OPTIONS = (
    click.option(
        "--nats",
        metavar="URL",
        help="Join the cluster on this NATS, such as nats://user:password@host:4222, or tls://host."
        " Put commas between several nodes.",
    ),
    click.option("--nats-creds", type=PRESENT_FILE, help="A NATS credentials file."),
    click.option("--nats-ca", type=PRESENT_FILE, help="A certificate to trust, for TLS to NATS."),
    click.option("--nats-cert", type=PRESENT_FILE, help="A PEM certificate to show to NATS."),
    click.option(
        "--nats-key", type=PRESENT_FILE, help="The key of --nats-cert, if it is in another file."
    ),
)


def nats_options(command: F) -> F:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def _url(given: str) -> SplitResult:
    url = given if "://" in given else f"nats://{given}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("nats", "tls") and parts.hostname and len(parts.path) < 2:
            return parts if parts.port else parts._replace(netloc=f"{parts.netloc}:4222")
    except ValueError:
        pass
    raise click.BadParameter("should be nats://host:port, or tls://host:port", param_hint="--nats")


def _tls(ca: Path | None, cert: Path | None, key: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca)
        if cert:
            context.load_cert_chain(cert, key, password=lambda: b"")
    except OSError as error:
        files = ", ".join(str(file) for file in (ca, cert, key) if file)
        raise click.UsageError(f"{files}: cannot be used for TLS: {error}") from None
    return context


def _check_credentials(file: Path) -> None:
    text = file.read_bytes()
    if b"BEGIN NATS USER JWT" not in text or b"BEGIN USER NKEY SEED" not in text:
        raise click.BadParameter(f"{file} has no user's JWT and seed", param_hint="--nats-creds")


def nats_of(given: dict[str, Any]) -> Nats | None:
    """Takes these options out of those that were given."""
    urls = given.pop("nats")
    files = {name: given.pop(f"nats_{name}") for name in ("creds", "ca", "cert", "key")}
    if urls is None:
        if stray := next((name for name, file in files.items() if file), None):
            raise click.UsageError(f"--nats-{stray} goes with --nats.")
        return None
    if files["key"] and not files["cert"]:
        raise click.UsageError("--nats-key goes with --nats-cert.")
    if files["creds"]:
        _check_credentials(files["creds"])
    parts = [_url(one.strip()) for one in urls.split(",")]
    nodes = tuple(f"{one.scheme}://{one.netloc.rpartition('@')[2]}" for one in parts)
    signed = next((one for one in parts if one.username), parts[0])
    user, password = (text and unquote(text) for text in (signed.username, signed.password))
    secure = files["ca"] or files["cert"] or any(one.startswith("tls:") for one in nodes)
    tls = _tls(files["ca"], files["cert"], files["key"]) if secure else None
    return Nats(nodes, user, password, files["creds"], tls)
