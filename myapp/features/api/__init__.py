"""The routes of entities, feature views and training sets. Viewers read, and developers change."""

from myapp.features.api import entities, feature_views, training_sets
from myapp.rest import Router

router = Router("Features")
for part in (entities, feature_views, training_sets):
    router.endpoints += part.router.endpoints
