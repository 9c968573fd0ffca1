"""Network addresses: our own, and visitors', which are only ever kept as keyed hashes."""

import ipaddress
import os
import socket
from contextlib import suppress

import ifaddr
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

SHARED_PORT = "_FACEMASH_SHARED_PORT"
"""How `serve` tells its workers that it listens on every interface."""


def address_hash(request: HttpRequest) -> str:
    """32 hex digits that are equal for visitors behind one router."""
    network = request.META.get("REMOTE_ADDR", "")
    if ":" in network:
        try:
            address = ipaddress.IPv6Address(network)
        except ValueError:
            pass
        else:
            # One IPv6 household owns a whole /64.
            network = str(address.ipv4_mapped or int(address) >> 64)
    return keyed_hash(network)


def keyed_hash(text: str) -> str:
    return salted_hmac("facemash.addresses", text, algorithm="sha256").hexdigest()[:32]


def lan_urls() -> list[str]:
    """Where other devices may find the site, the likeliest first."""
    port = os.environ.get(SHARED_PORT)
    return [f"http://{address}:{port}" for address in own_addresses()] if port else []


def own_addresses() -> list[str]:
    own = [ip.ip for card in ifaddr.get_adapters() for ip in card.ips if isinstance(ip.ip, str)]
    routed = _default_routes_address()

    def unlikeliness(address: str) -> tuple[bool, ...]:
        # A card that found no network makes up a 169.254 address. Docker's and VirtualBox's own
        # networks give this machine the router's.
        return address != routed, address.startswith("169.254."), address.endswith(".1")

    return sorted((address for address in own if not address.startswith("127.")), key=unlikeliness)


def _default_routes_address() -> str | None:
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        # For UDP, this only looks up a route: nothing is sent. The address is one kept for
        # examples, so it is on no local network.
        probe.connect(("198.51.100.1", 9))
        return str(probe.getsockname()[0])
    return None
