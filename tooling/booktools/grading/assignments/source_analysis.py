"""Static analysis of a cell's source: the names that it defines and uses."""

import ast
import re
import symtable
from collections.abc import Callable
from types import ModuleType

IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def parse_source(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:  # It may contain IPython magics.
        from IPython.core.inputtransformer2 import TransformerManager

        return ast.parse(TransformerManager().transform_cell(source))


def find_bound_names(source: str, imports: bool = True) -> set[str]:
    table = symtable.symtable(ast.unparse(parse_source(source)), "<cell>", "exec")
    return {
        symbol.get_name()
        for symbol in table.get_symbols()
        if symbol.is_assigned() or (imports and symbol.is_imported())
    }


def find_used_names(source: str, everywhere: bool) -> set[str]:
    """The names that a cell reads: `everywhere`, or else in its functions alone."""
    tree = parse_source(source)
    functions = [n for n in ast.walk(tree) if isinstance(n, (*DEFINITIONS, ast.Lambda))]
    return {
        node.id
        for part in ([tree] if everywhere else functions)
        for node in ast.walk(part)
        if isinstance(node, ast.Name)
    }


def find_strings(source: str) -> set[str]:
    constants = (
        n for n in ast.walk(parse_source(source)) if isinstance(n, ast.Constant)
    )
    return {node.value for node in constants if isinstance(node.value, str)}


def is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def extract_definitions(source: str, computed: bool = False) -> str:
    """A cell's imports, functions and constants; with `computed`, every assignment."""

    def is_included(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            return computed or isinstance(statement.value, ast.Constant | ast.Lambda)
        return isinstance(statement, (*IMPORTS, *DEFINITIONS))

    return guard_imports(source, is_included)


def guard_imports(source: str, predicate: Callable[[ast.stmt], bool] = bool) -> str:
    """The statements that satisfy `predicate`, with any ImportError suppressed."""
    import_template = "try: {}\nexcept ImportError: pass"
    try:
        return "\n".join(
            (import_template if isinstance(part, IMPORTS) else "{}").format(
                ast.unparse(part)
            )
            for part in filter(predicate, parse_source(source).body)
        )
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return ""


def find_defined_names(source: str, candidates: set[str]) -> set[str]:
    """The `candidates` that `source` defines. It need not be valid Python."""
    matches = re.findall(r"(?m)^(?:(?:def|class) +(\w+)|(\w+) *=)", source)
    return candidates & {function or variable for function, variable in matches}
