"""Checks that step modules use only what the reference lists, so that a user can copy any of them.

Usage: check_steps.py FILE...   (from the repository's root; it prints one line for each fault)

mypy works out the type on the left of every dot, so no alias or helper can hide a member.
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from mypy import build, nodes, types
from mypy.main import process_options
from mypy.modulefinder import BuildSource
from mypy.server.subexpr import get_subexpressions

from garrison.server.tools import surface
from garrison.systems import steps

PUBLIC = "garrison.systems.steps"
FOLDERS = ("config", "native", "protocol", "components", "systems", "server")
# Each of these would reach a member, or a module, without this check seeing it.
EVASIVE = {
    "getattr", "setattr", "delattr", "vars", "globals", "eval", "exec", "__import__",
    "importlib", "sys", "inspect", "operator", "gc", "builtins", "cast",
}  # fmt: skip
# The prefix of the module names that mypy is given for the files.
CHECKED = "checked_step_"
LISTED = {f"{kind.__module__}.{kind.__name__}": names for kind, names in surface.MEMBERS.items()}
LISTED[f"{steps.Is.__module__}.Is"] = tuple(filter(str.isupper, vars(steps.Is)))


def is_step_module(module: str) -> bool:
    return module.startswith((CHECKED, f"{PUBLIC}."))


def may_import(module: str, name: str | None) -> bool:
    if module == PUBLIC:
        return name in steps.__all__
    if module == "pydantic":
        return name == "Field"
    if module.startswith(f"{PUBLIC}."):
        return name is not None
    top = module.partition(".")[0]
    return top in sys.stdlib_module_names and not EVASIVE & {top, name}


def import_faults(path: Path) -> Iterator[tuple[int, str]]:
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            refused = [one.name for one in node.names if not may_import(one.name, None)]
            yield from ((node.lineno, f"imports {name}") for name in refused)
        elif isinstance(node, ast.ImportFrom):
            # A package's `__init__` lists its modules, and is not copied out.
            if path.name == "__init__.py" and node.level == 1 and not node.module:
                continue
            module = "." * node.level + (node.module or "")
            refused = [one.name for one in node.names if not may_import(module, one.name)]
            yield from ((node.lineno, f"imports {name} from {module}") for name in refused)
        elif isinstance(node, ast.Name) and node.id in EVASIVE:
            yield node.lineno, f"uses {node.id}, which this check cannot follow"


def is_public(info: nodes.TypeInfo, name: str) -> bool:
    owner = info.get_containing_type_info(name)
    if owner is None or name.startswith("__"):
        return False
    if is_step_module(owner.module_name):
        return True
    if info.has_base("pydantic.main.BaseModel"):
        # A scenario key. A property of the model, or one of pydantic's members, is not one.
        is_field = isinstance(owner.names[name].node, nodes.Var) and not name.startswith("_")
        return is_field and owner.module_name.startswith("garrison.config")
    if not any(base.module_name.startswith("garrison.") for base in info.mro):
        return True
    return any(name in LISTED.get(base.fullname, ()) for base in info.mro)


def member_faults(owner: types.Type | None, name: str) -> Iterator[str]:
    owner = types.get_proper_type(owner)
    if isinstance(owner, types.UnionType):
        for one in owner.items:
            yield from member_faults(one, name)
        return
    if isinstance(owner, types.FunctionLike) and owner.is_type_obj():
        info = owner.type_object()
    elif isinstance(owner, types.TupleType):
        info = owner.partial_fallback.type
    elif isinstance(owner, types.Instance):
        info = owner.type
    else:
        yield f"uses .{name} of something whose type is not known"
        return
    if not is_public(info, name):
        yield f"uses {info.name}.{name}, which the reference does not list"


def use_faults(
    tree: nodes.MypyFile, found: dict[nodes.Expression, types.Type]
) -> Iterator[tuple[int, str]]:
    for node in get_subexpressions(tree):
        if not isinstance(node, nodes.MemberExpr):
            continue
        left = node.expr.node if isinstance(node.expr, nodes.RefExpr) else None
        if isinstance(left, nodes.MypyFile):
            if not may_import(left.fullname, node.name):
                yield node.line, f"uses {left.fullname}.{node.name}"
        else:
            yield from (
                (node.line, fault) for fault in member_faults(found.get(node.expr), node.name)
            )


def typed(paths: list[Path]) -> build.BuildResult:
    # mypy finds the package through these links, as in `make lint`.
    package = Path("build/typing/garrison")
    package.mkdir(parents=True, exist_ok=True)
    for folder in FOLDERS:
        if not (package / folder).is_symlink():
            (package / folder).symlink_to(f"../../../{folder}")
    _, options = process_options([], require_targets=False)
    options.export_types = options.preserve_asts = True
    # As text, so that mypy checks each one afresh and does not take it from its cache.
    sources = [BuildSource(None, f"{CHECKED}{n}", path.read_text()) for n, path in enumerate(paths)]
    return build.build(sources, options)


def main(paths: list[Path]) -> int:
    faults = [(path, *fault) for path in paths for fault in import_faults(path)]
    modules = [path for path in paths if path.name != "__init__.py"]
    result = typed(modules)
    for number, path in enumerate(modules):
        tree = result.files[f"{CHECKED}{number}"]
        faults += [(path, *fault) for fault in use_faults(tree, result.types)]
    for path, line, fault in sorted(set(faults)):
        print(f"{path}:{line}: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]]))
