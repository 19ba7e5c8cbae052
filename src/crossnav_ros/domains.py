"""Gives each simulated run a ROS domain of its own, and lets `crossnav find` discover it.

A claim is a bound abstract Unix socket: it is seen by all users of this machine's network, leaves
no file, and ends with its process however that ends. Nothing is ever sent to it.
"""

import os
import socket

from crossnav.errors import CrossNavError
from crossnav.paths import share_dir

DOMAINS = range(70, 102)  # above 101, DDS ports run into the ephemeral range


def claim_domain() -> tuple[int, socket.socket]:
    """A domain that no other run has, and that is not the user's own. Close the claim after."""
    for domain in DOMAINS:
        if str(domain) != os.environ.get("ROS_DOMAIN_ID") and not _is_claimed("bridge", domain):
            claim = _claim("launcher", domain)
            if claim is not None:
                return domain, claim
    raise CrossNavError(f"All {len(DOMAINS)} ROS domains for simulated runs are in use.")


def announce_bridge(domain: int, *, takes_goals: bool) -> list[socket.socket]:
    """Claims that say that a simulator drives this domain, for as long as they are kept."""
    roles = ["bridge", "goals"] if takes_goals else ["bridge"]
    claims = []
    for role in roles:
        if (claim := _claim(role, domain)) is None:
            raise CrossNavError(
                f"Another simulated run is on ROS domain {domain}. Choose another with domain:=N."
            )
        claims.append(claim)
    return claims


def domains_taking_goals() -> list[int]:
    return [domain for domain in range(233) if _is_claimed("goals", domain)]


def loopback_environment(domain: int) -> dict[str, str]:
    """What joins a process to a simulated run. habitat.launch.yaml sets the same."""
    return {
        "ROS_DOMAIN_ID": str(domain),
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(share_dir() / "config" / "loopback.xml"),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
    }


def _address(role: str, domain: int) -> str:
    return f"\0crossnav-{role}-{domain}"


def _claim(role: str, domain: int) -> socket.socket | None:
    claim = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    try:
        claim.bind(_address(role, domain))
    except OSError:
        claim.close()
        return None
    return claim


def _is_claimed(role: str, domain: int) -> bool:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
        return probe.connect_ex(_address(role, domain)) == 0
