"""One thing to time, whether generated or replayed."""

from dataclasses import dataclass, field

DIRECTIVES = "peer.lnk"


@dataclass
class Task:
    """Commands are ours, by bare program name. Peers take part if there are `directives`.

    A run counts only if it ends with `status`, writes `outputs` files, and prints or writes each text of `proof`
    (and, if it is ours, of `our_proof`).
    """

    files: dict[str, bytes]
    command: list[str]
    inputs: list[str]
    outputs: int
    proof: list[str] = field(default_factory=list)
    status: int = 0
    our_proof: list[str] = field(default_factory=list)
    directives: str | None = None
    setup: list[list[str]] = field(default_factory=list)
    stale: str = ""
    cwd: str = "."
    environment: dict[str, str] = field(default_factory=dict)
