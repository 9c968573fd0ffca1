"""Network addresses: our own, and visitors', which are only ever kept as keyed hashes."""

import ipaddress
import os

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


def lan_url() -> str | None:
    """Where other devices on this network find the site, if they can."""
    port = os.environ.get(SHARED_PORT)
    if not port:
        return None
    import ifaddr

    own = [ip.ip for card in ifaddr.get_adapters() for ip in card.ips if isinstance(ip.ip, str)]
    # Home routers use the first range, offices the second, and containers the third.
    for prefix in ("192.168.", "10.", "172."):
        for address in own:
            if address.startswith(prefix):
                return f"http://{address}:{port}"
    return None
