"""The network namespace, mounts and cgroup that keep the cluster apart from the machine and from other clusters."""

import json
import os
import signal
from contextlib import suppress
from ipaddress import IPv4Network
from pathlib import Path

from tools.testcluster.processes import run, wait_for
from tools.testcluster.site import ClusterError, Site

_CGROUPS = Path("/sys/fs/cgroup")
# The kubelet, containerd, runc and CNI write here whatever their settings say.
_FIXED_FOLDERS = ("/run/containerd", "/run/netns", "/var/lib/cni", "/var/lib/kubelet", "/var/log/containers")
# The kubelet would set these for the whole machine, which would then restart at any fault in its kernel.
_KERNEL_SETTINGS_OF_KUBELET = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1_000_000,
    "kernel/keys/root_maxbytes": 25_000_000,
}


def check_vacant(site: Site) -> None:
    taken = [site.network_namespace, Path("/sys/class/net", site.link), *_cgroup_roots(site)]
    if clash := next((path for path in taken if path.exists()), None):
        raise ClusterError(f"{clash} exists, and is not this cluster's. Set TEST_CLUSTER_NAME to another name.")
    for route in json.loads(run("ip", "-json", "-4", "route").stdout):
        if route["dst"] != "default" and site.subnet.overlaps(IPv4Network(route["dst"])):
            raise ClusterError(f"This machine already routes {route['dst']}. Set TEST_CLUSTER_SUBNET to another range.")


def make_network(site: Site) -> None:
    """The machine and the cluster reach each other over one link, and the cluster has no route to anything else."""
    run("ip", "netns", "add", site.name)
    inside = [*site.enter, "ip"]
    for command, words in (
        (["ip"], f"link add {site.link} type veth peer name host0 netns {site.name}"),
        (["ip"], f"address add {site.host_ip}/30 dev {site.link}"),
        (["ip"], f"link set {site.link} up"),
        (inside, "link set lo up"),
        (inside, f"address add {site.gateway_ip}/30 dev host0"),
        (inside, "link set host0 up"),
        # Without an address of its own it takes a pod's, and each change cuts off the pods that knew the old one.
        (inside, "link add pods0 address 02:00:00:00:00:01 type bridge"),
        (inside, f"address add {site.node_ip}/24 dev pods0"),
        (inside, "link set pods0 up"),
        (inside, f"route add {site.services} dev pods0"),
        (["ip"], f"route add {site.pods} via {site.gateway_ip}"),
    ):
        run(*command, *words.split())


def with_own_mounts(site: Site) -> list[str]:
    """Goes before a command. Whatever that mounts vanishes with the cluster's last process."""
    mounts, places = site.state / "mounts", list(_FIXED_FOLDERS)
    for folder in _FIXED_FOLDERS:
        for each in (Path(folder), Path(f"{mounts}{folder}")):
            each.mkdir(parents=True, exist_ok=True)
    for name, value in _KERNEL_SETTINGS_OF_KUBELET.items():
        places.append(f"/proc/sys/{name}")
        stand_in = mounts / "proc/sys" / name
        stand_in.parent.mkdir(parents=True, exist_ok=True)
        stand_in.write_text(f"{value}\n")
    script = f'for place in {" ".join(places)}; do mount --bind "$0$place" "$place"; done; exec "$@"'
    return ["unshare", "--mount", "--propagation=slave", "sh", "-ec", script, str(mounts)]


def make_cgroup(site: Site) -> None:
    """A kubelet removes the pods that it does not know from under its root, so each needs its own."""
    for root in _cgroup_roots(site):
        root.mkdir(exist_ok=True)
        if not (root / "cgroup.controllers").exists():  # version 1, where a new cpuset is empty
            for file in (root / "cpuset.cpus", root / "cpuset.mems"):
                if file.exists():
                    file.write_text((root.parent / file.name).read_text())
        elif root.parent == _CGROUPS:
            controllers = (_CGROUPS / "cgroup.controllers").read_text().split()
            (_CGROUPS / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in controllers))


def remove(site: Site) -> None:
    """With every process in them."""
    wait_for("the end of the cluster's processes", lambda: not _kill_members(site))
    wait_for("the removal of the cluster's cgroups", lambda: _remove_cgroups(site))
    run("ip", "link", "delete", site.link, check=False)
    run("ip", "netns", "delete", site.name, check=False)


def _cgroup_roots(site: Site) -> list[Path]:
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    places = [Path(place) for _, place, kind, *_ in mounts if kind in ("cgroup", "cgroup2")]
    return [place / site.name for place in places if place.is_relative_to(_CGROUPS)]


def _kill_members(site: Site) -> bool:
    """Whether there were any. Servers and shims are in the network namespace, and containers in the cgroup."""
    members = set(run("ip", "netns", "pids", site.name, check=False).stdout.split())
    for root in _cgroup_roots(site):
        for folder, _, _ in os.walk(root):
            with suppress(OSError):
                members.update(Path(folder, "cgroup.procs").read_text().split())
    others = {int(member) for member in members} - {0, os.getpid()}
    for pid in others:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return bool(others)


def _remove_cgroups(site: Site) -> bool:
    for root in _cgroup_roots(site):
        for folder, _, _ in os.walk(root, topdown=False):
            with suppress(OSError):
                os.rmdir(folder)
    return not any(root.exists() for root in _cgroup_roots(site))
