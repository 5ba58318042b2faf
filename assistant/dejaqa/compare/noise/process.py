"""What a process is given each time that it starts. A new one is itself the sign of a restart."""

import re
from ipaddress import ip_address

from dejaqa.compare.names import is_process_id, words
from dejaqa.compare.noise.looks import is_redrawn
from dejaqa.compare.noise.setting import Pair, Setting
from dejaqa.compare.reasons import Reason

# A host is often named after its address, as in ip-10-0-3-7.
ADDRESS = r"(?<!\.)(?:(?:\d{1,3}[.-]){3}\d{1,3}(?::\d{5})?|localhost:\d{5})(?![0-9A-Za-z]|\.\d)"
# The second digit says that software made it up.
MAC = r"(?i:[0-9a-f][26ae](?::[0-9a-f]{2}){5})(?![0-9A-Za-z:])"
POD = r"(?<=-)[b-df-hj-np-tv-xz2-9]{8,10}-[b-df-hj-np-tv-xz2-9]{5}(?![0-9A-Za-z])"
TEMPORARY = (
    r"(?:(?<=/tmp/)|(?<=/T/)|(?<=[/\\][Tt]emp[/\\])|(?<=[/\\])(?=\.?tmp\w{6}))"
    r"(?!tmp/)[\w.-]{6,}(?![\w.-])"
)
ASSET = r"(?<=[.-])[\w]{8,32}(?=(?:\.chunk|\.min)?\.(?:m?js|css)\b)"


def explain_number(pair: Pair) -> Reason | None:
    if is_process_id(pair.name) and all(n.isdigit() and n != "0" for n in (pair.old, pair.new)):
        return Reason.PROCESS_ID
    # In a list of connections a port is the client's. Elsewhere it is a setting.
    is_port = pair.in_member and words(pair.name)[-1:] == ("port",)
    return Reason.PORT if is_port and all(map(_is_ephemeral, (pair.old, pair.new))) else None


def explain_address(pair: Pair) -> Reason | None:
    (was, _, old_port), (now, _, new_port) = (text.partition(":") for text in (pair.old, pair.new))
    if was == now:
        return Reason.PORT if _is_ephemeral(old_port) and _is_ephemeral(new_port) else None
    try:
        is_leased = all(ip_address(host.replace("-", ".")).is_private for host in (was, now))
    except ValueError:
        return None
    return Reason.ADDRESS if is_leased else None


def explain_mac(_: Pair) -> Reason:
    return Reason.ADDRESS


def explain_pod(pair: Pair) -> Reason | None:
    return Reason.POD if is_redrawn(pair.old, pair.new) else None


def explain_temporary(pair: Pair) -> Reason | None:
    """Its name was drawn or counted. Another plain word is another folder."""
    is_drawn = len(pair.old) == len(pair.new) and re.search(r"\d|tmp", pair.old + pair.new)
    same_words = re.sub(r"\d+", "0", pair.old) == re.sub(r"\d+", "0", pair.new)
    is_noise = same_words or (is_drawn and is_redrawn(pair.old, pair.new))
    return Reason.TEMPORARY if is_noise else None


def explain_asset(pair: Pair) -> Reason | None:
    """A bundler names a script after its content, so every build has new names."""
    is_hash = len(pair.old) == len(pair.new) and not (pair.old + pair.new).isalpha()
    return Reason.ASSET if is_hash and is_redrawn(pair.old, pair.new) else None


def is_masked_address(piece: str, _: Setting) -> bool:
    return _is_ephemeral(piece.partition(":")[2])


def _is_ephemeral(port: str) -> bool:
    """Whether the operating system, not a person, is likely to have picked a port."""
    return len(port) == 5 and port.isdigit() and 32_768 <= int(port) <= 65_535
