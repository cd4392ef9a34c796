{{/* The template of every pod. Takes a dict of root, component, command, resources, and for a server, port. */}}
{{- define "cubeyard.pod" -}}
{{- $values := .root.Values }}
{{- $name := include "cubeyard.name" .root }}
{{- $selector := include "cubeyard.selector" (list .root .component) }}
{{- $hasWorkspaces := has .component (list "web" "watch" "worker") }}
{{- $isCalled := has .component (list "web" "gateway") }}
{{- $usesCluster := has .component (list "web" "gateway" "watch" "worker" "register") -}}
metadata:
  labels: {{- $selector | nindent 4 }}
  annotations:
    # A changed address restarts the pods.
    checksum/servers: {{ list $values.database $values.broker $values.storage | toJson | sha256sum | trunc 8 | quote }}
    {{- if and $isCalled $values.metrics.annotations }}
    prometheus.io/scrape: "true"
    prometheus.io/port: {{ .port | quote }}
    prometheus.io/path: /metrics
    {{- end }}
    {{- with $values.podAnnotations }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  serviceAccountName: {{ $name }}
  automountServiceAccountToken: {{ $usesCluster }}
  enableServiceLinks: false  # they would look like CUBEYARD_ settings
  restartPolicy: {{ if .port }}Always{{ else }}OnFailure{{ end }}
  {{- if eq .component "gateway" }}
  terminationGracePeriodSeconds: {{ add $values.gateway.drainSeconds 10 }}
  {{- end }}
  securityContext: {{- toYaml $values.podSecurityContext | nindent 4 }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $values $field }}
  {{ $field }}: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- end }}
  {{- if .port }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- $selector | nindent 10 }}
  {{- end }}
  containers:
    - name: {{ .component }}
      image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      command: {{ toJson .command }}
      env: {{- include "cubeyard.env" . | trim | nindent 8 }}
      {{- with $values.envFromSecrets }}
      envFrom:
        {{- range . }}
        - secretRef: {name: {{ quote . }}}
        {{- end }}
      {{- end }}
      resources: {{- toYaml .resources | nindent 8 }}
      securityContext: {{- toYaml $values.securityContext | nindent 8 }}
      {{- if .port }}
      ports:
        - {name: http, containerPort: {{ .port }}}
      # The start may include a migration. Liveness asks nothing of the database, so an outage restarts nothing.
      startupProbe: {httpGet: {path: /livez, port: http}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 300}
      livenessProbe: {httpGet: {path: /livez, port: http}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
      readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
      {{- end }}
      {{- if $isCalled }}
      lifecycle:
        preStop: {sleep: {seconds: 3}}  # until the Service sends it no more requests
      {{- end }}
      volumeMounts:
        - {name: home, mountPath: /var/lib/cubeyard}
        - {name: tmp, mountPath: /tmp}
        {{- if $hasWorkspaces }}
        - {name: workspaces, mountPath: /var/lib/cubeyard/workspaces}
        {{- end }}
        {{- with $values.extraVolumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
  volumes:
    - {name: home, emptyDir: {}}
    - {name: tmp, emptyDir: {}}
    {{- if $hasWorkspaces }}
    - name: workspaces
      persistentVolumeClaim:
        claimName: {{ $values.workspaces.existingClaim | default (printf "%s-workspaces" $name) | quote }}
    {{- end }}
    {{- with $values.extraVolumes }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end }}

{{- define "cubeyard.env" -}}
{{- $root := .root }}
{{- $values := $root.Values }}
{{- $plain := dict "CUBEYARD_HOME" "/var/lib/cubeyard" "CUBEYARD_LOCAL_CLUSTER" "false" "HOME" "/tmp" }}
{{- $_ := set $plain "CUBEYARD_INTERNAL_URL" (printf "http://%s.%s.svc:%v" (include "cubeyard.name" $root) $root.Release.Namespace $values.service.port) }}
{{- if $values.ingress.enabled }}
{{- $_ := set $plain "CUBEYARD_PROXY_HOPS" $values.ingress.proxyHops }}
{{- with $values.ingress.workloadDomain }}
{{- $_ := set $plain "CUBEYARD_WORKLOAD_DOMAIN" . }}
{{- end }}
{{- if not (contains "*" $values.ingress.host) }}
{{- $_ := set $plain "CUBEYARD_PUBLIC_URL" (printf "%s://%s" (ternary "http" "https" (empty $values.ingress.tlsSecret)) $values.ingress.host) }}
{{- end }}
{{- end }}
{{- range $variable, $value := mergeOverwrite $plain $values.env }}
- {name: {{ quote $variable }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | replace "$" "$$" | quote }}}
{{- end }}
{{- range $server := list "database" "broker" "storage" }}
{{- $own := dict "name" (printf "%s-servers" (include "cubeyard.name" $root)) "key" $server }}
{{- $given := (get $values $server).existingSecret }}
- name: CUBEYARD_{{ upper $server }}_URL
  valueFrom: {secretKeyRef: {{ ternary $own $given (empty $given.name) | toJson }}}
{{- end }}
{{- $further := dict "web" (list "admin-password" "metrics-token") "gateway" (list "metrics-token") "migrate" (list "admin-password") }}
{{- range $key := concat (list "encryption-key" "session-key") (get $further .component | default list) }}
- name: CUBEYARD_{{ $key | replace "-" "_" | upper }}
  valueFrom: {secretKeyRef: {name: {{ include "cubeyard.keysSecret" $root | quote }}, key: {{ $key }}}}
{{- end }}
{{- end }}
