"""What local runs do with each field of a workflow. A field that is not listed here is refused."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Rule:
    """A field is honoured, by the engine or the backend, unless its rule has a `severity`."""

    severity: Literal["warning", "error"] | None = None
    why: str = ""
    fix: str = ""
    fields: Mapping[str, "Rule"] | None = field(default=None, repr=False)
    """The rules for the fields of its value, or of each entry of it. Without them the whole value shares its fate."""


HONOURED = Rule()
ON_A_CLUSTER = "Remove it, or run on a cluster."


def _honoured(names: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), HONOURED)


def _ignored(names: str, why: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), Rule("warning", why))


def _refused(names: str, why: str, fix: str = ON_A_CLUSTER) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), Rule("error", why, fix))


_NO_NODES = "there is only this machine"
_NO_ACCOUNTS = "tasks run as the platform's user, without Kubernetes"
_HOST_NETWORK = "tasks use this machine's network as it is"
_NO_IMAGES = "no image is pulled"
_KEPT = "runs are kept, and the project's retention decides when artifacts go"
_OWN_STORAGE = "artifacts are kept in the project's storage"
_USE_A_KEY = "Give only a `key`, which is looked up in the project's storage, or run on a cluster."

_STORED = {
    "s3": Rule(
        fields=_honoured("key")
        | _refused("endpoint", "they cannot reach another store", _USE_A_KEY)
        | _ignored("bucket region insecure addressingStyle createBucketIfNotPresent encryptionOptions", _OWN_STORAGE)
        | _ignored("accessKeySecret secretKeySecret sessionTokenSecret caSecret roleARN useSDKCreds", _OWN_STORAGE)
    ),
    "gcs": Rule(
        fields=_honoured("key")
        | _refused("bucket", "they cannot reach another store", _USE_A_KEY)
        | _ignored("serviceAccountKeySecret", _OWN_STORAGE)
    ),
    "oss": Rule(
        fields=_honoured("key")
        | _refused("endpoint", "they cannot reach another store", _USE_A_KEY)
        | _ignored("bucket createBucketIfNotPresent lifecycleRule", _OWN_STORAGE)
        | _ignored("accessKeySecret secretKeySecret securityToken useSDKCreds", _OWN_STORAGE)
    ),
    "azure": Rule(
        fields=_honoured("blob")
        | _refused("endpoint", "they cannot reach another store", _USE_A_KEY)
        | _ignored("container accountKeySecret useSDKCreds", _OWN_STORAGE)
    ),
    **_refused("artifactory hdfs plugin", "they have no driver for this store", "Use `s3: {key: ...}`, or a cluster."),
}
_READ_ONLY_LOCATIONS = _refused("http git raw", "they save artifacts only to the project's storage", _USE_A_KEY)
_ARTIFACT = (
    _honoured("name path from fromExpression subPath optional mode recurseMode archive globalName archiveLogs deleted")
    | _ignored("artifactGC", _KEPT)
    | _STORED
)
_HTTP_AUTH = _honoured("basicAuth") | _refused("clientCert oauth2", "downloads log in only by header or `basicAuth`")
_INPUT_ARTIFACT = (
    _ARTIFACT
    | _honoured("raw git")
    | {"http": Rule(fields=_honoured("url headers saveStreamViaFile") | {"auth": Rule(fields=_HTTP_AUTH)})}
)
_INPUTS = Rule(fields=_honoured("parameters") | {"artifacts": Rule(fields=_INPUT_ARTIFACT)})
_OUTPUTS = Rule(
    fields=_honoured("parameters result exitCode") | {"artifacts": Rule(fields=_ARTIFACT | _READ_ONLY_LOCATIONS)}
)

_PROJECTION = _honoured("configMap secret downwardAPI") | _refused(
    "serviceAccountToken clusterTrustBundle podCertificate", "there is no Kubernetes to issue it"
)
VOLUME = (
    _honoured("name configMap secret downwardAPI hostPath persistentVolumeClaim ephemeral")
    | {
        "emptyDir": Rule(fields=_ignored("medium sizeLimit", "an emptyDir is a folder on this machine's disk")),
        "projected": Rule(fields=_honoured("defaultMode") | {"sources": Rule(fields=_PROJECTION)}),
    }
    | _refused(
        "awsElasticBlockStore azureDisk azureFile cephfs cinder csi fc flexVolume flocker gcePersistentDisk gitRepo "
        "glusterfs image iscsi nfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume",
        "they cannot mount this kind of volume",
        "Mount it on this machine and use `hostPath`, or run on a cluster.",
    )
)
_CLAIM_SPEC = (
    _honoured("accessModes resources")
    | _ignored("storageClassName volumeAttributesClassName volumeMode", "a claim is a folder on this machine's disk")
    | _refused("dataSource dataSourceRef selector volumeName", "a claim starts as an empty folder")
)
_CLAIM = Rule(fields=_honoured("apiVersion kind metadata status") | {"spec": Rule(fields=_CLAIM_SPEC)})
_MOUNTS = Rule(
    fields=_honoured("name mountPath readOnly recursiveReadOnly subPath subPathExpr")
    | _ignored("mountPropagation", "a task's mounts are its own")
)
_VARIABLE_SOURCE = _honoured("configMapKeyRef secretKeyRef fieldRef resourceFieldRef") | _refused(
    "fileKeyRef", "variables are set before any container has run"
)
_RESOURCES = Rule(fields=_honoured("limits requests") | _refused("claims", "they cannot allocate devices by claim"))
_PROBE = Rule(
    fields=_honoured("exec httpGet tcpSocket initialDelaySeconds periodSeconds timeoutSeconds successThreshold")
    | _honoured("failureThreshold terminationGracePeriodSeconds")
    | _ignored("grpc", "the probe passes once the port accepts connections")
)
_HANDLER = Rule(fields=_honoured("exec httpGet sleep") | _ignored("tcpSocket", "not even Kubernetes runs such a hook"))
CONTAINER = (
    _honoured("name command args workingDir envFrom ports source dependencies mirrorVolumeMounts")
    | {
        "image": Rule("warning", "tasks are processes of this machine, and use its programs"),
        "env": Rule(fields=_honoured("name value") | {"valueFrom": Rule(fields=_VARIABLE_SOURCE)}),
        "resources": _RESOURCES,
        "volumeMounts": _MOUNTS,
        "lifecycle": Rule(
            fields={"postStart": _HANDLER, "preStop": _HANDLER}
            | _ignored("stopSignal", "a container is stopped with SIGTERM")
        ),
    }
    | dict.fromkeys(("readinessProbe", "livenessProbe", "startupProbe"), _PROBE)
    | _ignored("imagePullPolicy", _NO_IMAGES)
    | _ignored("securityContext", _NO_ACCOUNTS)
    | _ignored("stdin stdinOnce tty", "tasks have no terminal and no input")
    | _honoured("terminationMessagePolicy")
    | _ignored("terminationMessagePath", "a failure is explained by the exit code and the log")
    | _ignored("resizePolicy", "resources do not change while a task runs")
    | _refused(
        "restartPolicy restartPolicyRules", "they do not restart containers", "Use `sidecars` or `retryStrategy`."
    )
    | _refused("volumeDevices", "they cannot attach block devices")
)

_POD = (
    {"volumes": Rule(fields=VOLUME)}
    | _ignored("affinity nodeSelector tolerations schedulerName", _NO_NODES)
    | _ignored("serviceAccountName automountServiceAccountToken securityContext", _NO_ACCOUNTS)
    | _refused("hostAliases", "host names would resolve differently", "Add the names to this machine's /etc/hosts.")
    | _refused("resourceClaims", "they cannot allocate devices by claim")
)
_NO_PREEMPTION = "no task gives way to another"
_RETRY = Rule(fields=_honoured("limit retryPolicy backoff expression") | _ignored("affinity", _NO_NODES))
_SPEC_OR_TEMPLATE = (
    _POD
    | _honoured("podSpecPatch activeDeadlineSeconds parallelism synchronization")
    | {"podResources": _RESOURCES, "retryStrategy": _RETRY}
    | _ignored("executor", _NO_ACCOUNTS)
    | _ignored("metrics", "no Prometheus metrics are emitted")
)

HOOK = _honoured("template templateRef expression") | {"arguments": _INPUTS}
TEMPLATE: dict[str, Rule] = {}  # filled below, since a step may hold a template
_STEP = _honoured(
    "name template templateRef when withItems withParam withSequence continueOn onExit depends dependencies hooks"
) | {"arguments": _INPUTS, "inline": Rule(fields=TEMPLATE)}
TEMPLATE |= (
    _SPEC_OR_TEMPLATE
    | _honoured("name suspend http daemon timeout pendingTimeout failFast memoize annotations metadata")
    | dict.fromkeys(("container", "script", "initContainers", "sidecars"), Rule(fields=CONTAINER))
    | {
        "inputs": _INPUTS,
        "outputs": _OUTPUTS,
        "steps": Rule(fields=_STEP),
        "dag": Rule(fields=_honoured("target failFast") | {"tasks": Rule(fields=_STEP)}),
        "containerSet": Rule(
            fields=_honoured("retryStrategy") | {"containers": Rule(fields=CONTAINER), "volumeMounts": _MOUNTS}
        ),
        "resource": HONOURED,  # as far as resources/checking.py finds
        "archiveLocation": Rule(fields=_honoured("archiveLogs") | _STORED | _READ_ONLY_LOCATIONS),
    }
    | _ignored("priority priorityClassName", _NO_PREEMPTION)
    | _refused("plugin", "they have no executor plugins", "Use a `container` or `http` template, or run on a cluster.")
    | _refused("data", "they do not evaluate data templates", "List the files in a script, or run on a cluster.")
)
SPEC = (
    _SPEC_OR_TEMPLATE
    | _honoured("entrypoint workflowTemplateRef onExit hooks priority suspend shutdown archiveLogs volumeClaimGC")
    | _honoured("podMetadata workflowMetadata")
    | dict.fromkeys(("templates", "templateDefaults"), Rule(fields=TEMPLATE))
    | {"arguments": _INPUTS, "volumeClaimTemplates": _CLAIM}
    | _ignored("dnsConfig dnsPolicy hostNetwork", _HOST_NETWORK)
    | _ignored("imagePullSecrets", _NO_IMAGES)
    | _ignored("ttlStrategy artifactGC", _KEPT)
    | _ignored("podGC", "a task's files go as soon as its end is stored")
    | _ignored("artifactRepositoryRef", _OWN_STORAGE)
    | _ignored("podDisruptionBudget podPriority podPriorityClassName", _NO_PREEMPTION)
    | _ignored("executorPlugins", "there are no executor plugins")
)
POD_PATCH = (
    _POD
    | _honoured("activeDeadlineSeconds terminationGracePeriodSeconds")
    | dict.fromkeys(("containers", "initContainers"), Rule(fields=CONTAINER))
    | {"resources": _RESOURCES}
    | _ignored("nodeName topologySpreadConstraints schedulingGates readinessGates overhead os", _NO_NODES)
    | _ignored("serviceAccount hostUsers runtimeClassName enableServiceLinks", _NO_ACCOUNTS)
    | _ignored("dnsConfig dnsPolicy hostNetwork hostname hostnameOverride subdomain setHostnameAsFQDN", _HOST_NETWORK)
    | _ignored("hostPID hostIPC shareProcessNamespace", "tasks see all of this machine's processes")
    | _ignored("imagePullSecrets", _NO_IMAGES)
    | _ignored("priority priorityClassName preemptionPolicy", _NO_PREEMPTION)
    | _ignored("restartPolicy", "only `retryStrategy` runs a task again")
)

# Where tasks run in their images, these take the place of the rules of the same names.
_ONLY_THE_USER = "only `runAsUser` and `runAsGroup` in a container's own `securityContext` count"
CONTAINER_IN_IMAGE = _honoured("image imagePullPolicy") | {
    "securityContext": Rule(
        fields=_honoured("runAsUser runAsGroup")
        | _ignored("runAsNonRoot privileged allowPrivilegeEscalation capabilities procMount", _ONLY_THE_USER)
        | _ignored(
            "readOnlyRootFilesystem seccompProfile appArmorProfile seLinuxOptions windowsOptions", _ONLY_THE_USER
        )
    )
}
POD_IN_IMAGES = (
    _ignored("securityContext", _ONLY_THE_USER)
    | _ignored("serviceAccountName serviceAccount automountServiceAccountToken executor", "there is no Kubernetes")
    | _ignored("hostUsers runtimeClassName enableServiceLinks", "the container engine's settings decide that")
    | _ignored("hostPID hostIPC shareProcessNamespace", "each container has processes of its own")
    | _ignored("imagePullSecrets", "images are pulled with the logins of the project's registries")
)
