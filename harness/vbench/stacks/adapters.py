"""Reads a component's options and needs from its source, without importing it."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from vbench.errors import UserError, suggest
from vbench.paths import PACKAGE
from vbench.stacks.options import Option
from vbench.stacks.stack import Needs

_KINDS: dict[str, type] = {
    **{kind.__name__: kind for kind in (str, int, float, bool, list, dict)},
    "Path": str,
    "Sequence": list,
    "tuple": list,
    "Mapping": dict,
    "None": type(None),
}


@dataclass(frozen=True)
class Adapter:
    target: str
    description: str
    options: Mapping[str, Option]
    # The constructor cannot be read in full, so no key can be called a typo.
    takes_any: bool
    needs: Needs
    # For a module that is not installed: the folder that it is imported from.
    import_root: Path | None = None


def builtin_adapters(table: str) -> dict[str, Path]:
    files = sorted((PACKAGE / "components" / table).glob("[!_]*.py"))
    return {path.stem.replace("_", "-"): path for path in files}


def read_builtin(table: str, path: Path) -> Adapter:
    tree = _parse(path)
    public = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.name[0] != "_"]
    if len(public) != 1:
        raise UserError(f"{path}: a built-in component's file must define exactly one public class.")
    return _adapter(f"vbench.components.{table}.{path.stem}:{public[0].name}", path, tree, public[0])


def read_class(path: Path, name: str) -> Adapter:
    tree = _parse(path)
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    if name not in classes and not any(_may_bind(node, name) for node in ast.walk(tree)):
        advice = suggest(name, classes) if classes else "It defines no class."
        raise UserError(f"{path}: there is no class {name!r}. {advice}")
    return _adapter(f"{path}:{name}", path, tree, classes.get(name))


def read_module(target: str, folders: list[Path]) -> Adapter:
    """A module's NEEDS count only if its source is in one of the folders: it may not be installed yet."""
    stem = target.partition(":")[0].replace(".", "/")
    for folder in [PACKAGE.parent] if stem.startswith("vbench/") else folders:
        for path in (folder / f"{stem}.py", folder / stem / "__init__.py"):
            if path.is_file():
                root = None if stem.startswith("vbench/") else folder
                return replace(_adapter(target, path, _parse(path), None), import_root=root)
    return Adapter(target, "", {}, True, Needs())


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except OSError as error:
        raise UserError(f"{path}: cannot be read ({error.strerror}). Check `use`.") from error
    except (SyntaxError, ValueError, RecursionError) as error:
        raise UserError(f"{path}: this is not valid Python: {error}.") from error


def _may_bind(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.alias):
        return (node.asname or node.name) in (name, "*")
    return name in (getattr(node, "name", None), getattr(node, "id", None))


def _adapter(target: str, path: Path, tree: ast.Module, node: ast.ClassDef | None) -> Adapter:
    description = (ast.get_docstring(tree) or "").partition("\n")[0]
    methods = {item.name: item for item in node.body if isinstance(item, ast.FunctionDef)} if node else {}
    if "__init__" not in methods:
        takes_any = node is None or bool(node.bases or node.decorator_list)
        return Adapter(target, description, {}, takes_any, _needs(path, tree))
    args = methods["__init__"].args
    defaults: list[ast.expr | None] = [None] * len(args.args) + list(args.defaults)
    named = zip(args.args + args.kwonlyargs, defaults[-len(args.args) :] + args.kw_defaults, strict=False)
    options = {arg.arg: _option(arg.annotation, default) for arg, default in list(named)[1:]}
    return Adapter(target, description, options, args.kwarg is not None, _needs(path, tree))


def _option(annotation: ast.expr | None, default: ast.expr | None) -> Option:
    option = (annotation and _annotated(annotation)) or Option()
    if default is None:
        return replace(option, required=True)
    try:
        return replace(option, default=ast.literal_eval(default))
    except (ValueError, TypeError):
        return option


def _annotated(node: ast.expr) -> Option | None:
    """None for an annotation that is not simple; such an option takes any value."""
    if isinstance(node, ast.BinOp):
        left, right = _annotated(node.left), _annotated(node.right)
        if not (left and right):
            return None
        kinds, choices = left.kinds + right.kinds, left.choices + right.choices
        is_path = any(a.is_path and str not in b.kinds for a, b in ((left, right), (right, left)))
        return Option(kinds, choices, is_path=is_path, holds_text=left.holds_text or right.holds_text)
    inner = node.slice if isinstance(node, ast.Subscript) else None
    name = ast.unparse(node).partition("[")[0].rpartition(".")[2]
    if name == "Literal" and inner:
        items = inner.elts if isinstance(inner, ast.Tuple) else [inner]
        choices = tuple(item.value for item in items if isinstance(item, ast.Constant))
        kinds = (type(None),) if None in choices else ()
        return (
            Option(kinds, tuple(c for c in choices if c is not None)) if len(choices) == len(items) else None
        )
    if name == "Optional" and inner:
        return _annotated(ast.BinOp(inner, ast.BitOr(), ast.Constant(None)))
    if name not in _KINDS:
        return None
    return Option((_KINDS[name],), is_path=name == "Path", holds_text=getattr(inner, "id", "") == "str")


def _needs(path: Path, tree: ast.Module) -> Needs:
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name("NEEDS")], value) | ast.AnnAssign(ast.Name("NEEDS"), _, value) if value:
                try:
                    return _checked_needs(path, ast.literal_eval(value))
                except (ValueError, TypeError, AttributeError, InvalidSpecifier) as error:
                    example = '{"requires": ["a>=1"], "models": {"model": ["*.onnx"]}, "python": "<3.13"}'
                    raise UserError(f"{path}: NEEDS must be a literal such as {example}.") from error
    return Needs()


def _checked_needs(path: Path, given: dict[str, Any]) -> Needs:
    known = [field.name for field in fields(Needs)]
    for key in given.keys() - known:
        raise UserError(f"{path}: unknown key {key!r} in NEEDS. {suggest(key, known)}")
    return Needs(
        requires=_texts(given.get("requires", ())),
        models={option: _texts(patterns) for option, patterns in given.get("models", {}).items()},
        platforms=_texts(given.get("platforms", ())),
        python=str(SpecifierSet(given.get("python", ""))),
        alternative=given.get("alternative"),
    )


def _texts(items: Any) -> tuple[str, ...]:
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise TypeError("not a list of texts")
    return tuple(items)
