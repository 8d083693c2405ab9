"""The JSON Schema of each data file. A part's `description` tells its author what to write."""

from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators

from amdgpu_targets import TargetError
from amdgpu_targets._table.processor import SETTINGS, Processor

Schema = dict[str, Any]


def _text(pattern: str) -> Schema:
    return {"type": "string", "pattern": rf"\A({pattern})\Z", "description": f"text like {pattern}"}


def _one_of(*values: object) -> Schema:
    return {"enum": list(values), "description": " or ".join(map(repr, values))}


def _list(item: Schema) -> Schema:
    return {
        "type": "array",
        "items": item,
        "description": f"a list, each item {item['description']}",
    }


def _each(key: Schema, value: Schema) -> Schema:
    """A table whose keys are names."""
    return _TABLE | {"propertyNames": key, "additionalProperties": value}


def _section(required: dict[str, Schema], **optional: Schema) -> Schema:
    """A table with fixed keys."""
    keys = required | optional
    return _TABLE | {"additionalProperties": False, "required": list(required), "properties": keys}


_TABLE = {"type": "object", "description": "a section"}
_INT = {"type": "integer", "description": "a whole number"}
_BOOL = {"type": "boolean", "description": "true or false"}
_STRING = {"type": "string", "description": "text"}
_LINE = _text("[ -~]+")
_VERSION = _text(r"[12]?[0-9]\.[0-9]+")
# Names are written into Starlark, CMake and C as they are, so they stay this plain.
_NAME = _text("[A-Za-z0-9][A-Za-z0-9_.-]*")
_NAMES = _list(_NAME)
_TITLE = _text("[A-Za-z0-9][A-Za-z0-9 ./+-]*")

# The keys of a processor.
KEYS: dict[str, Schema] = {
    **dict.fromkeys(("like", "generic", "replaced_by", "subarch", "major_subarch"), _NAME),
    **dict.fromkeys(("twin_of", "fold_hazard"), _NAME),
    **dict.fromkeys(("aliases", "subarch_aliases"), _NAMES),
    **dict.fromkeys(("features", "backend_features"), _list(_text("[+-]?[a-z0-9][a-z0-9_-]*"))),
    **dict.fromkeys(("no_fold_reason", "no_fold_source"), _LINE),
    **dict.fromkeys(SETTINGS, _one_of("selectable", "marked", "none")),
    **{key: _INT for key, kind in Processor.__annotations__.items() if kind is int},
    **{key: _BOOL for key, kind in Processor.__annotations__.items() if kind is bool},
    "kind": _one_of("dgpu", "igpu", "dcgpu", "generic"),
    "products": _list(_TITLE),
    "generation": _TITLE,
    "llvm_until": _INT,
    "isa_version": _text(r"[0-9]+\.[0-9]+\.[0-9]+"),
    "wave_sizes": _list(_INT) | _one_of([32], [64], [32, 64]),
}

_FAMILY = _section({}, pattern=_STRING, kind=_STRING) | {
    "description": 'a section such as {pattern = "gfx110?", kind = "dgpu"}'
}

_LENGTH = _section(dict.fromkeys(("mask", "value", "words"), _INT))
_ENCODINGS = {
    "what": _LINE,
    "lengths": _NAME,
    "harmless_with": _list(_text("(sramecc|xnack)[+-]")),
    "affected": _list(_section(dict.fromkeys(("mask", "first", "last"), _INT))),
}
_EXPLANATION = {"reason": _LINE, "source": _LINE, "features": _NAMES, "kernels": _NAMES}

_LLVM = _text("[1-9][0-9]")
_QUIRKS = {"silent_features": _NAMES, "unreliable_waves": _NAMES}
_FACTS = _section({}, **{key: KEYS[key] for key in Processor._fields if key in KEYS})
_CHANGE = _section({"why": _LINE, "processors": _list(_STRING), "facts": _FACTS})
_DEVELOPMENT = _section(_QUIRKS | {"commit": _NAME, "changes": _list(_CHANGE)})

_ROCM_RELEASE = _section(
    {"code_object_version": _INT, "generics": _NAMES, "source": _LINE},
    runtime_version=_VERSION,
    spirv=_BOOL,
)
_KERNEL_FILES = _section(
    {"title": _TITLE, "paths": _list(_LINE)},
    pinned_for=_NAMES,
    **dict.fromkeys(("tensile", "on_demand", "compiles"), _BOOL),
)
_KPACK = _section(dict.fromkeys(("no_loader", "first_file_only", "every_file"), _VERSION))

_RENAMINGS = _each(_NAME, _NAME)
_OFFLOAD = _section({"description": _LINE, "names": _NAMES}, aliases=_RENAMINGS, virtual=_RENAMINGS)
_PRODUCTS = _section({}, **dict.fromkeys(("names", "ryzen", "pci_ids"), _list(_STRING)))

SCHEMAS = {
    "families.toml": _section({"current": _each(_NAME, _FAMILY)}, retired=_each(_NAME, _NAMES)),
    "instructions.toml": _section(
        {
            "lengths": _each(_NAME, _list(_LENGTH)),
            "gpus": _each(_NAME, _section(_ENCODINGS)),
            "hazards": _each(_NAME, _section(_ENCODINGS | _EXPLANATION)),
        }
    ),
    "llvm.toml": _section(
        {
            "mode_features": _NAMES,
            "twins_audited": _list(_INT)
            | {"minItems": 1, "description": "a list such as [22, 23]"},
            "read_only_features": _each(_NAME, _LINE),
            "harmless_differences": _section(
                dict.fromkeys(("member", "generic"), _each(_NAME, _LINE))
            ),
            "releases": _each(_LLVM, _section(_QUIRKS)),
        },
        development=_each(_LLVM, _DEVELOPMENT),
    ),
    "offload.toml": _each(_NAME, _OFFLOAD),
    "processors.toml": _each(_text("[a-z0-9][a-z0-9_.-]*"), _section({}, **KEYS)),
    "products.toml": _each(_NAME, _PRODUCTS),
    "rocm.toml": _section(
        {
            "kernel_files": _each(_NAME, _KERNEL_FILES),
            "kpack": _KPACK,
            "libraries": _each(_NAME, _each(_VERSION, _INT)),
            "missed_by_hip": _each(_NAME, _list(_VERSION)),
            "need_whole_labels": _list(_VERSION),
            "numbers_known_to": _VERSION,
            "releases": _each(_VERSION, _ROCM_RELEASE),
        }
    ),
}

# JSON Schema takes 1.0 for an integer, and the generators would write it as it is.
_TYPES = Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int)
_Validator = validators.extend(Draft202012Validator, type_checker=_TYPES)  # type: ignore[no-untyped-call]


def _key(*path: object) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")


def _explain(error: ValidationError) -> str:
    schema: Any = error.schema
    found: Any = error.instance
    if error.validator == "additionalProperties":
        unknown = next(key for key in found if key not in schema["properties"])
        known = ", ".join(schema["properties"])
        return f"unknown key `{_key(*error.path, unknown)}`; there are {known}"
    if error.validator == "required":
        missing = next(key for key in schema["required"] if key not in found)
        wanted = schema["properties"][missing]["description"]
        return f"`{_key(*error.path, missing)}` is missing; add it, as {wanted}"
    if "propertyNames" in error.schema_path:
        return f"in `{_key(*error.path, found)}`, the name must be {schema['description']}"
    return f"`{_key(*error.path)}` is {found!r}, and must be {schema['description']}"


def check_form(file: str, data: Any) -> None:
    """Raises `TargetError` for the first place where a file's data does not fit its schema."""
    if error := next(_Validator(SCHEMAS[file]).iter_errors(data), None):
        raise TargetError(f"{file}: {_explain(error)}")
