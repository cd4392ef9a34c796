"""The credentials and the settings files of the cluster's servers."""

import base64
import json
import secrets
from pathlib import Path

from tools.testcluster.processes import run
from tools.testcluster.site import Site

PAUSE_IMAGE = "pause:test"


def write_configuration(site: Site) -> None:
    _write_credentials(site)
    (site.state / "Corefile").write_text(
        f".:53 {{\n bind {site.node_ip}\n kubernetes cluster.local {{\n"
        f'  kubeconfig "{site.kubeconfig}" test\n  pods insecure\n }}\n}}\n'
    )
    _write_container_runtime(site)
    _write_kubelet(site)


def _write_credentials(site: Site) -> None:
    state, token = site.state, secrets.token_hex(16)
    (state / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    (state / "minio-password").write_text(secrets.token_hex(16))
    names = f"subjectAltName=IP:{site.node_ip},IP:{site.services[1]},DNS:kubernetes.default.svc"
    request = ("req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "365", "-subj", f"/CN={site.name}")
    run("openssl", *request, "-addext", names, "-keyout", state / "tls.key", "-out", state / "tls.crt")
    cluster = {
        "server": f"https://{site.node_ip}:6443",
        "certificate-authority-data": base64.b64encode((state / "tls.crt").read_bytes()).decode(),
    }
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
    }
    _write_json(site.kubeconfig, kubeconfig)
    site.kubeconfig.chmod(0o600)


def _write_container_runtime(site: Site) -> None:
    state = site.state
    addresses = {"type": "host-local", "subnet": str(site.pods), "dataDir": str(state / "ipam")}
    bridge = {"type": "bridge", "bridge": "pods0", "isDefaultGateway": True, "hairpinMode": True, "ipam": addresses}
    (state / "cni").mkdir()
    _write_json(state / "cni/10-pods.conflist", {"cniVersion": "0.4.0", "name": "pods", "plugins": [bridge]})
    (state / "containerd.toml").write_text(f"""version = 2
root = "{state}/containerd"
state = "{state}/containerd-state"
[grpc]
address = "{site.containerd_socket}"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{PAUSE_IMAGE}"
restrict_oom_score_adj = true  # root may lack CAP_SYS_RESOURCE
disable_apparmor = true
disable_hugetlb_controller = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "{state}/cni"
[plugins."io.containerd.grpc.v1.cri".registry]
config_path = "{site.registries}"
""")


def _write_kubelet(site: Site) -> None:
    settings = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": f"unix://{site.containerd_socket}",
        "cgroupDriver": "cgroupfs",
        "cgroupRoot": f"/{site.name}",
        "protectKernelDefaults": True,
        "failSwapOn": False,
        "failCgroupV1": False,
        "resolvConf": "",
        "podLogsDir": str(site.state / "pod-logs"),
        "clusterDNS": [site.node_ip],
        "clusterDomain": "cluster.local",
        "authentication": {  # every user of this machine can reach its port
            "anonymous": {"enabled": False},
            "webhook": {"enabled": False},
            "x509": {"clientCAFile": str(site.state / "tls.crt")},
        },
        "authorization": {"mode": "AlwaysAllow"},
        "evictionHard": {"nodefs.available": "100Mi", "imagefs.available": "100Mi"},
        "imageGCHighThresholdPercent": 100,  # images cannot be pulled again
    }
    _write_json(site.state / "kubelet.json", settings)


def _write_json(file: Path, value: object) -> None:
    file.write_text(json.dumps(value))
