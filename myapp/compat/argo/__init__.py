"""Argo Server's API under /argo, with a project as the namespace. docs/argo-api.md says what maps to what."""
