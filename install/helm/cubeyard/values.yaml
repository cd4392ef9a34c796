# docs/production.md explains these.

image:
  repository: cubeyard/platform  # built from docker/platform.Dockerfile
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []  # names of Secrets

# The chart starts none of these three servers. Give each a `url`, or the `name` of a Secret whose `key` holds one.
database:  # postgresql://user:password@host/name or mysql://...
  url: ""
  existingSecret: {name: "", key: url}
broker:  # redis://:password@host:6379/0
  url: ""
  existingSecret: {name: "", key: url}
storage:  # s3://key:secret@host:9000/bucket?secure=false, with a host that pods of other namespaces can find
  url: ""
  existingSecret: {name: "", key: url}

keys:
  # A Secret with encryption-key, session-key, admin-password and metrics-token.
  # Without one, the chart makes them once, and keeps them through upgrades and after `helm uninstall`.
  existingSecret: ""

# Further CUBEYARD_ settings, such as {CUBEYARD_FETCH_HOSTS: data.example.org}, and Secrets that hold more of them.
env: {}
envFromSecrets: []

workspaces:
  # The `nfs`, `csi` or `hostPath` source of a folder that every node can mount. Tasks get their workspaces from it.
  volume: {}
  # Without `volume`: a ReadWriteMany claim that exists, or else a new one of this class.
  existingClaim: ""
  storageClass: ""
  size: 100Gi

rbac:
  create: true  # the rights to run pipelines and notebooks in this cluster
serviceAccount:
  annotations: {}

cluster:
  register: true  # register this cluster, unless one of this name is registered already
  name: kubernetes
  projects: [default]
  options: {}  # as for `cubeyard cluster add --option`

web:
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
gateway:
  enabled: false  # pods of its own for /serve/, which `web` answers otherwise
  replicas: 2  # with autoscaling, the least
  autoscaling: {enabled: false, maxReplicas: 10, cpu: 600m}  # `cpu` is the aim for each pod, which can use one core
  drainSeconds: 60  # for the requests of a pod that stops
  service: {type: ClusterIP, port: 80, annotations: {}}
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}
watch:
  replicas: 2  # one leads, and the others stand by
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 2Gi}
worker:
  replicas: 1
  resources:
    requests: {cpu: 20m, memory: 192Mi}
    limits: {memory: 4Gi}  # two training sets at once can take 3
beat:
  resources:
    requests: {cpu: 10m, memory: 96Mi}
    limits: {memory: 256Mi}
jobs:
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 1Gi}

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  workloadDomain: ""  # gives each notebook the host ID.DOMAIN
  tlsSecret: ""  # for `host`, and for *.DOMAIN
  annotations: {}
  proxyHops: 1  # the proxies between a browser and `web`

metrics:
  annotations: true  # prometheus.io/* on the pods of `web` and `gateway`
  serviceMonitor:
    enabled: false  # for the Prometheus Operator
    labels: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
extraVolumes: []  # such as a private certificate authority's file
extraVolumeMounts: []
