"""An OpenAPI description: its text as JSON, and its references."""

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from ruamel.yaml.error import YAMLError

from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.base.values import Json, JsonObject, loads, plain
from sayso.base.yaml_reader import read_foreign_yaml


class Description:
    def __init__(self, content: bytes, limits: Limits) -> None:
        try:
            text = content.decode("utf-8-sig")
            if text.lstrip().startswith("{"):
                root = loads(text)
            else:
                root = plain(read_foreign_yaml(text), "The description", limits)
        except (ValueError, YAMLError, RecursionError) as error:
            raise Invalid(f"The description is not JSON or YAML in UTF-8: {error}") from None
        version = str(root.get("openapi")) if isinstance(root, dict) else ""
        if not version.startswith(("3.0", "3.1")):
            fix = "It needs the key `openapi`. Convert a Swagger 2.0 file first."
            raise Invalid(f"The description is not OpenAPI 3.0 or 3.1. {fix}")
        self.root: JsonObject = root
        # The registry holds nothing else, so a reference never fetches anything.
        self._resolver = Registry().with_resource("", Resource.opaque(root)).resolver()

    def target(self, reference: str) -> Json:
        if not reference.startswith("#"):
            fix = "Bundle the description into one file."
            raise Invalid(f"It refers to {reference}, in another file. {fix}")
        try:
            return self._resolver.lookup(reference).contents
        except (Unresolvable, ValueError, TypeError):
            raise Invalid(f"It refers to {reference}, which the description lacks.") from None

    def resolved(self, part: Json) -> JsonObject:
        """A mapping that may be a reference. Keys beside `$ref` win."""
        followed = set()
        while isinstance(part, dict) and isinstance(reference := part.get("$ref"), str):
            if reference in followed:
                raise Invalid(f"{reference} refers only to itself.")
            followed.add(reference)
            beside = {key: value for key, value in part.items() if key != "$ref"}
            part = found | beside if isinstance(found := self.target(reference), dict) else beside
        return part if isinstance(part, dict) else {}
