"""What a backend gives each member: its variables, and the words before its command."""

import base64
import json
import math
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cubeyard.dsl.runtime import packages
from cubeyard.workflow.gangs import Gang, Member
from cubeyard.workflow.models import ResourceRequirements
from cubeyard.workflow.quantities import parse_quantity
from myapp.compute.capacity import GPU
from myapp.compute.gangs.runtime import place
from myapp.compute.gangs.runtime.programs import reached

_FIND_PYTHON = (
    'for python in python3 python; do command -v $python >/dev/null && exec $python -c "$0" "$@"; done; '
    'echo "The image has no Python, which a gang of this framework needs. Choose another." >&2; exit 1'
)
# The modules stay in memory, since a member's file system may be read-only.
_UNPACK = """
import base64, importlib.machinery, json, sys, zlib
sources = json.loads(zlib.decompress(base64.urlsafe_b64decode(sys.argv[1])))
class Shipped:
    def find_spec(self, name, path, target=None):
        return importlib.machinery.ModuleSpec(name, self, is_package='.' not in name) if name in sources else None
    def create_module(self, spec):
        return None
    def get_source(self, name):
        return sources[name]
    def exec_module(self, module):
        exec(compile(sources[module.__name__], module.__name__, 'exec'), vars(module))
sys.meta_path.append(Shipped())
if '' in sys.path:
    sys.path.remove('')
from cubeyard_gang.starting import start
start(sys.argv[2], sys.argv[3:])
"""


def gang_variables(
    gang: Gang, declared: ResourceRequirements, addresses: Sequence[str], *, bind_address: str, token: str
) -> dict[str, str]:
    """The same for all members. `addresses` has each one's `host:port`, by rank."""
    by_role: dict[str, list[str]] = {}
    for member, address in zip(gang.members, addresses, strict=True):
        by_role.setdefault(member.role.name, []).append(address)
    amounts = {role.name: _amounts(role.resources(declared)) for role in gang.roles}
    return {
        place.WORLD_SIZE: str(len(addresses)),
        place.MEMBERS: json.dumps(by_role, separators=(",", ":")),
        place.BIND_ADDRESS: bind_address,
        place.TOKEN: token,
        place.RESOURCES: json.dumps(amounts, separators=(",", ":")),
    }


def _amounts(resources: ResourceRequirements) -> dict[str, float]:
    """A member is sure only of the cores that it requests, and may fill its memory up to the limit."""
    requests, limits = resources.get("requests", {}), resources.get("limits", {})
    cpu, at_most = {**limits, **requests}.get("cpu"), {**requests, **limits}
    amounts = {} if cpu is None else {"cpu": float(parse_quantity(cpu))}
    wholes = {"memory": at_most.get("memory"), "gpu": at_most.get(GPU)}
    return amounts | {name: math.ceil(parse_quantity(text)) for name, text in wholes.items() if text is not None}


def member_variables(member: Member) -> dict[str, str]:
    return {place.RANK: str(member.rank), place.ROLE: member.role.name, place.ROLE_INDEX: str(member.index_in_role)}


@cache
def set_up_words(framework: str) -> tuple[str, ...]:
    """Neither Argo nor Kubernetes finds anything to expand in them. Indexed workers need none, and so no Python."""
    if framework == "indexed":
        return ()
    folder = Path(place.__file__).parent
    sources = {"cubeyard_gang": "", "cubeyard_gang.packages": Path(packages.__file__).read_text("utf-8")}
    for first in ("starting", framework, *(["ray_trials"] if framework == "ray" else [])):
        found = reached(first, lambda name: (folder / f"{name}.py").read_text("utf-8"))
        sources |= {f"cubeyard_gang.{name}": source for name, source in found.items()}
    packed = base64.urlsafe_b64encode(zlib.compress(json.dumps(sources).encode(), 9)).decode()
    return ("sh", "-c", _FIND_PYTHON, _UNPACK, packed, framework)
