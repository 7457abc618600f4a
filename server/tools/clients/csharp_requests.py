"""The C# classes of what a client sends, made from the JSON schemas of the models."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from ....components.registry import Registry
from ....protocol.messages import Ownership, Subscribe
from ....systems.core import COMMANDS, QUERIES
from .csharp_syntax import Names, block, comment, literal, members_of, source_file, spaced

Schema = dict[str, Any]
# What FieldSet.cs has already.
INHERITED = ("WriteKeys", "WriteProperties", "Freeze")
OWNERSHIP = "The terms on which a client owns an actor."


class Type(NamedTuple):
    name: str
    # Gives the statements that write an expression, in a loop of the given depth.
    write: Callable[[str, int], list[str]] = lambda value, _: [f"writer.Write({value});"]


SCALARS = {"string": "string", "integer": "long", "number": "double", "boolean": "bool"}


class Lenient(GenerateJsonSchema):
    """A plugin's field may have no schema. It is then a `Value`."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {}


def _options(schema: Schema) -> list[Schema]:
    return [one for one in schema.get("anyOf", [schema]) if one.get("type") != "null"]


def _list(item: Type) -> Type:
    def write(value: str, depth: int) -> list[str]:
        index = f"index{depth}"
        loop = f"for (int {index} = 0; {index} < {value}.Count; {index}++)"
        items = item.write(f"{value}[{index}]", depth + 1)
        return [f"writer.BeginList({value}.Count);", *block(loop, items)]

    return Type(f"IReadOnlyList<{item.name}>", write)


def _map(item: Type) -> Type:
    def write(value: str, depth: int) -> list[str]:
        pair, outer = f"pair{depth}", f"outer{depth}"
        items = [f"writer.Key({pair}.Key);", *item.write(f"{pair}.Value", depth + 1)]
        loop = block(f"foreach (var {pair} in {value})", items)
        # In a block of its own, so that the next map may use the same names.
        return block("", [f"var {outer} = writer.BeginMap();", *loop, f"writer.EndMap({outer});"])[
            1:
        ]

    return Type(f"Dictionary<string, {item.name}>", write)


def _tuple(items: list[Type]) -> Type:
    def write(value: str, depth: int) -> list[str]:
        parts = (item.write(f"{value}.Item{at}", depth) for at, item in enumerate(items, 1))
        return [f"writer.BeginList({len(items)});", *(line for part in parts for line in part)]

    return Type(f"({', '.join(item.name for item in items)})", write)


def _description(key: str, schema: Schema) -> str:
    text = schema.get("description") or f"The field `{key}`."
    words = [
        f"`{word}`"
        for one in _options(schema)
        for word in one.get("enum", [one["const"]] if "const" in one else [])
    ]
    if not all(word in text for word in words):
        text += f" One of {', '.join(words)}."
    if schema.get("default") not in (None, [], {}, ""):
        text += f" The default is `{json.dumps(schema['default'], ensure_ascii=False)}`."
    return text


class Classes:
    def __init__(self) -> None:
        self.written: list[list[str]] = []
        self._names = Names(["Command", "Query"])
        # The classes of nested models, by their schemas; and the schemas that `$ref` now refers to.
        self._nested: dict[str, str] = {}
        self._definitions: dict[str, Schema] = {}

    def add_all(self, models: Registry[Any], base: str, plugins: bool) -> None:
        for verb in sorted(models):
            if (verb in models.plugins) == plugins:
                schema = self.schema(models[verb])
                text = f"The {base.lower()} `{verb}`. {schema.get('description', '')}"
                name = self._names.take(verb, base)
                self.add(name, schema | {"description": text}, base, verb)

    def schema(self, model: type[BaseModel]) -> Schema:
        schema = model.model_json_schema(schema_generator=Lenient)
        self._definitions = schema.get("$defs", {})
        return self._resolved(schema)

    def add(self, name: str, schema: Schema, base: str = "FieldSet", verb: str = "") -> None:
        names, required = members_of(name, INHERITED), schema.get("required", ())
        properties, documented, parameters, assignments = [], [], [], []
        writes = ["base.WriteProperties(writer);"]
        for key, field in schema.get("properties", {}).items():
            kind, member = self._type(field), names.take(key, instead="Field")
            text, keyed = _description(key, field), f"writer.Key({literal(key)});"
            declaration = (
                f"public {kind.name}{'?' * (key not in required)} {member} {{ get; set; }}"
            )
            properties.append([*comment(text), declaration])
            if key in required:
                parameter = member[0].lower() + member[1:]
                documented += comment(text, "param", f' name="{parameter}"')
                parameters.append(f"{kind.name} @{parameter}")
                assignments.append(f"this.{member} = @{parameter};")
                writes += [keyed, *kind.write(f"this.{member}", 0)]
            else:
                given = f"given{len(properties)}"
                writes += block(
                    f"if (this.{member} is {{ }} {given})", [keyed, *kind.write(given, 0)]
                )
        summary = comment(schema.get("description", name).split("\n\n")[0])
        head = f"public {name}({', '.join(parameters)})" + f" : base({literal(verb)})" * bool(verb)
        members = [
            [*summary, *documented, *block(head, assignments)],
            *properties,
            block("private protected override void WriteProperties(MsgpackWriter writer)", writes),
        ]
        self.written.append(
            [
                *comment(schema.get("description", name)),
                *block(f"public sealed class {name} : {base}", spaced(members)),
            ]
        )

    def _resolved(self, schema: Schema) -> Schema:
        return self._definitions[schema["$ref"].split("/")[-1]] if "$ref" in schema else schema

    def _type(self, schema: Schema) -> Type:
        options = [self._single(one) for one in _options(schema)]
        match sorted({one.name for one in options}):
            case [_]:
                return options[0]
            case ["long", "string"]:
                return Type("NameOrId")
            case ["Point", "string"]:
                return Type("Place")
        return Type("Value")

    def _item(self, schema: Any) -> Type:
        """A nil in a list or a map has a meaning, so only a `Value` can hold such an item."""
        if not isinstance(schema, dict) or {"type": "null"} in schema.get("anyOf", ()):
            return Type("Value")
        return self._type(schema)

    def _single(self, schema: Schema) -> Type:
        resolved = self._resolved(schema)
        if "properties" in resolved:
            return Type(self._nested_class(resolved))
        kind = resolved.get("type")
        if "$ref" in schema and kind in ("array", "object"):
            return Type("Value")  # an alias, which may hold itself
        if kind == "array":
            return self._array(resolved)
        if kind == "object":
            return _map(self._item(resolved.get("additionalProperties")))
        return Type(SCALARS.get(str(kind), "Value"))

    def _array(self, schema: Schema) -> Type:
        items = [self._item(one) for one in schema.get("prefixItems", ())]
        if (len(items), schema.get("minItems")) == (3, 2):
            return Type("Point")
        if len(items) > 1:
            return _tuple(items)
        return _list(items[0] if items else self._item(schema.get("items")))

    def _nested_class(self, schema: Schema) -> str:
        key = json.dumps(schema, default=str)
        if key not in self._nested:
            title = schema.get("title", "")
            self._nested[key] = self._names.take(title.removesuffix("Spec"), "Spec")
            self.add(self._nested[key], schema)
        return self._nested[key]


def requests_file() -> str:
    classes = Classes()
    subscription = classes.schema(Subscribe)
    del subscription["properties"]["encoding"]  # the client chooses it
    classes.add("Subscription", subscription)
    classes.add("Ownership", classes.schema(Ownership) | {"description": OWNERSHIP})
    # Ours come first, so that a plugin cannot change their names.
    for plugins in (False, True):
        classes.add_all(COMMANDS, "Command", plugins)
        classes.add_all(QUERIES, "Query", plugins)
    return source_file(classes.written)
