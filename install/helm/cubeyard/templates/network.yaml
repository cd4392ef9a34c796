apiVersion: v1
kind: Service
metadata: {{- include "cubeyard.metadata" (list . "") | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "cubeyard.selector" (list . "web") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}

{{- with .Values.ingress }}
{{- if .enabled }}
{{- $hosts := list (required "Set ingress.host to the name at which people reach Cubeyard." .host) }}
{{- with .workloadDomain }}
{{- $hosts = append $hosts (printf "*.%s" .) }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "cubeyard.metadata" (list $ "") | nindent 2 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - {hosts: {{ toJson $hosts }}, secretName: {{ quote .tlsSecret }}}
  {{- end }}
  rules:
    {{- range $hosts }}
    - host: {{ quote . }}
      http:
        paths:
          {{- if and $.Values.gateway.enabled (eq . $.Values.ingress.host) }}
          - path: /serve
            pathType: Prefix
            backend:
              service: {name: {{ include "cubeyard.name" $ }}-gateway, port: {name: http}}
          {{- end }}
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ include "cubeyard.name" $ }}, port: {name: http}}
    {{- end }}
{{- end }}
{{- end }}

{{- if .Values.metrics.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "cubeyard.metadata" (list . "") | nindent 2 }}
    {{- with .Values.metrics.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cubeyard
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  endpoints:
    - port: http
      path: /metrics
      authorization:
        credentials: {name: {{ include "cubeyard.keysSecret" . | quote }}, key: metrics-token}
{{- end }}
