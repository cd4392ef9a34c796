"""The Argo Workflow document: typed models, reading, validation and its expression languages."""
