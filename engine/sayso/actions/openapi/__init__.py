"""`kind: openapi`: the operations of an OpenAPI description as tools."""
