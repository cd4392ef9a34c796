"""The OpenAPI document, made from the same declarations that validate requests."""

import inspect
import json
import re
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from myapp.rest.dialects import NATIVE
from myapp.rest.routes import Endpoint
from myapp.rest.sockets import Socket
from myapp.rest.uploads import Upload
from myapp.web.failures import Failure

_REFERENCE = "#/components/schemas/{model}"
Schemas = dict[tuple[Any, JsonSchemaMode], dict[str, Any]]


def openapi_document(endpoints: list[Endpoint]) -> dict[str, Any]:
    endpoints = [each for each in endpoints if each.dialect is NATIVE]  # the others' makers describe theirs
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Failure, "serialization")]
    for endpoint in endpoints:
        if endpoint.body and issubclass(endpoint.body, BaseModel):
            models.append((endpoint.body, "validation"))
        if issubclass(endpoint.returns, BaseModel):
            models.append((endpoint.returns, "serialization"))
        if "event_data" in endpoint.documented:
            models.append((endpoint.documented["event_data"], "serialization"))
    schemas, shared = models_json_schema(models, ref_template=_REFERENCE)
    definitions = shared["$defs"]
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        path = re.sub(r":\w+\}", "}", endpoint.path)
        paths.setdefault(path, {})[endpoint.method.lower()] = _operation(endpoint, schemas, definitions)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Cubeyard", "version": version("cubeyard")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": definitions, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(endpoint: Endpoint, schemas: Schemas, definitions: dict[str, Any]) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(endpoint.handler) or "").partition("\n\n")
    success: dict[str, Any] = {"description": "Success"}
    if issubclass(endpoint.returns, BaseModel):
        success["content"] = _json(schemas[endpoint.returns, "serialization"])
    elif data := endpoint.documented.get("event_data"):
        success = {"description": "Events, each with this as its data"}
        success["content"] = {endpoint.returns.media_type: {"schema": schemas[data, "serialization"]}}
    elif endpoint.returns is Socket:
        success = {"description": "The connection becomes a WebSocket"}
    elif endpoint.returns is not type(None):
        success["content"] = {endpoint.returns.media_type or "application/octet-stream": {"schema": {"type": "string"}}}
    operation = {
        "operationId": endpoint.handler.__name__,
        "tags": [endpoint.tag],
        "summary": summary,
        **({"description": description} if description else {}),
        "parameters": [
            *_parameters("path", endpoint.path_parameters, definitions),
            *_parameters("query", endpoint.query, definitions),
            *(
                {"name": name, "in": "header", "schema": {"type": "string"}}
                for name in endpoint.documented.get("headers", ())
            ),
        ],
        "responses": {
            str(101 if endpoint.returns is Socket else endpoint.status): success,
            "4XX": {"description": "Refused", "content": _json(schemas[Failure, "serialization"])},
        },
    }
    if endpoint.body and issubclass(endpoint.body, BaseModel):
        required = any(field.is_required() for field in endpoint.body.model_fields.values())
        operation["requestBody"] = {"required": required, "content": _json(schemas[endpoint.body, "validation"])}
    elif endpoint.body is Upload:
        anything = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
        operation["requestBody"] = {"required": True, "content": anything}
    elif endpoint.body:
        operation["requestBody"] = {"required": True, "content": {"application/yaml": {"schema": {"type": "string"}}}}
    return operation


def _parameters(place: str, model: type[BaseModel], definitions: dict[str, Any]) -> list[dict[str, Any]]:
    whole = model.model_json_schema(ref_template=_REFERENCE)
    definitions.update(whole.get("$defs", {}))
    return [
        {"name": name, "in": place, "required": name in whole.get("required", ()), "schema": schema}
        for name, schema in whole["properties"].items()
    ]


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


if __name__ == "__main__":
    from myapp.web.application import declared_endpoints

    print(json.dumps(openapi_document(declared_endpoints())))
