{{- with .Values.gateway }}
{{- if .enabled }}
{{- $name := printf "%s-gateway" (include "cubeyard.name" $) }}
{{- $metadata := include "cubeyard.metadata" (list $ "gateway") }}
{{- $selector := include "cubeyard.selector" (list $ "gateway") }}
{{- $command := list "cubeyard" "gateway" "--host=0.0.0.0" "--port=8080" (printf "--drain-seconds=%d" (int .drainSeconds)) }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- $metadata | nindent 2 }}
spec:
  {{- if not .autoscaling.enabled }}
  replicas: {{ .replicas | int }}
  {{- end }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    {{- include "cubeyard.pod" (dict "root" $ "component" "gateway" "command" $command "resources" .resources "port" 8080) | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- $metadata | nindent 2 }}
  {{- with .service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .service.type }}
  selector: {{- $selector | nindent 4 }}
  ports:
    - {name: http, port: {{ .service.port }}, targetPort: http}
{{- if gt (int .replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- $metadata | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- $selector | nindent 6 }}
{{- end }}
{{- if .autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- $metadata | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  minReplicas: {{ .replicas | int }}
  maxReplicas: {{ max .replicas .autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: {{ quote .autoscaling.cpu }}}
{{- end }}
{{- end }}
{{- end }}
