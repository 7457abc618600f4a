"""Where a server is: `host:port`, perhaps after `tls://`."""

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 7700
DEFAULT_ADDRESS = f"{DEFAULT_HOST}:{DEFAULT_PORT}"
TLS = "tls://"


def split_address(address: str) -> tuple[str, int]:
    """Parses `host:port`, which may start with `tls://`. A missing half takes its default."""
    address = address.removeprefix(TLS)
    bare_host = address.endswith("]") or (":" not in address and not address.isdigit())
    host, _, port = (address, "", "") if bare_host else address.rpartition(":")
    if port and not (port.isascii() and port.isdigit() and 0 < int(port) < 1 << 16):
        raise ValueError(f'"{address}" should be host:port, with a port from 1 to 65535')
    return host.strip("[]") or DEFAULT_HOST, int(port or DEFAULT_PORT)
