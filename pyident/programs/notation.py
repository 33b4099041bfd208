"""Programs as text, in a part of Python's syntax. The text is parsed, and never run."""

import ast
import re
import warnings

from pyident.programs.bits import Tape, malformed
from pyident.programs.language import BINDS, Node, Op, code_of, number, read_node, require_depth
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.words import quote

_BINARY: dict[type[ast.operator], Op] = {
    ast.Add: Op.ADD,
    ast.Sub: Op.SUB,
    ast.Mult: Op.MUL,
    ast.FloorDiv: Op.DIV,
    ast.Mod: Op.MOD,
    ast.Pow: Op.POW,
    ast.BitXor: Op.XOR,
}
_SIGNS = {op: sign for sign, op in _BINARY.items()}
_WORDS = {
    "n": Op.N,
    "x": Op.X,
    "s": Op.EARLIER,
    "y": Op.GIVEN,
    "count": Op.COUNT,
    "loop": Op.LOOP,
    "least": Op.LEAST,
}
_NAMES = {op: name for name, op in _WORDS.items()}
_USAGE = {
    Op.LOOP: "loop(times, start, lambda i, a: ...)",
    Op.LEAST: "least(lambda i: ...)",
    Op.COUNT: "count(symbol)",
}


def parse(text: str) -> Node:
    if not isinstance(text, str):
        raise InputError(f"a program is text, such as 'n * n + 1', not {quote(text)}")
    limits.require(len(text), 10 * limits.PROGRAM_BITS, "characters in a program")
    try:
        with warnings.catch_warnings(action="error"):
            node = _read(ast.parse(text.strip(), mode="eval").body, (), 1)
    except (RecursionError, MemoryError):  # Python's own parser gives up
        raise limits.past(limits.PROGRAM_DEPTH, "too many levels of nesting in a program") from None
    except SyntaxError as error:
        raise malformed(f"{error.msg}, in {quote(text)}") from None
    except UnicodeError:
        raise malformed("it is not valid text") from None
    return read_node(Tape(code_of(node)))  # within the limits of a code


def _read(tree: ast.expr, scope: tuple[str, ...], depth: int) -> Node:
    """The node for a Python expression. ``scope`` has the bound variables, the latest first."""
    require_depth(depth)

    def of(op: Op, *parts: ast.expr) -> Node:
        return Node(op, tuple(_read(part, scope, depth + 1) for part in parts))

    match tree:
        case ast.Constant(int(value)) if type(value) is int:
            return number(value)
        case ast.Name(name) if name in scope:
            return Node(Op.VARIABLE, (), scope.index(name))
        case ast.Name("n" | "x" as name):
            return of(_WORDS[name])
        case ast.Name(name) if re.fullmatch(r"s[1-9][0-9]{0,4}", name):
            return Node(Op.VARIABLE, (), len(scope) + int(name[1:]) - 1)
        case ast.BinOp(left, sign, right) if type(sign) in _BINARY:
            return of(_BINARY[type(sign)], left, right)
        case ast.Compare(left, [ast.Eq()], [right]):
            return of(Op.EQUAL, left, right)
        case ast.IfExp(test, then, otherwise):
            return of(Op.IF, test, then, otherwise)
        case ast.Subscript(ast.Name("s" | "y" as name), place):
            return of(_WORDS[name], place)
        case ast.Call(ast.Name("count"), [symbol], []):
            return of(Op.COUNT, symbol)
        case ast.Call(ast.Name("loop" | "least" as name), [*first, ast.Lambda(taken, body)], []):
            op, names = _WORDS[name], [argument.arg for argument in taken.args]
            plain = len(list(ast.iter_child_nodes(taken))) == len(set(names)) == BINDS[op]
            if plain and len(first) == 2 * (op == Op.LOOP):
                inner = _read(body, (*reversed(names), *scope), depth + 1)
                return Node(op, (*of(op, *first).parts, inner))
    match tree:
        case ast.Call(ast.Name(name)) if _WORDS.get(name) in _USAGE:
            raise malformed(f"write {_USAGE[_WORDS[name]]}")
        case ast.BinOp(op=ast.Div()):
            raise malformed("all values are whole, so divide with //")
        case ast.UnaryOp(ast.USub()):
            raise malformed("no value is negative, and the latest symbol is s1")
    what = tree.id if isinstance(tree, ast.Name) else type(getattr(tree, "op", tree)).__name__
    raise malformed(f"the language has no {quote(what)}, as at column {tree.col_offset + 1}")


def show(node: Node) -> str:
    return ast.unparse(_write(node, (), 0))


def _write(node: Node, scope: tuple[str, ...], level: int) -> ast.expr:
    op, value = node.op, node.value
    if op in BINDS:
        names = [letter + str(level or "") for letter in "ia"[: BINDS[op]]]
        body = _write(node.parts[-1], (*reversed(names), *scope), level + 1)
        taken = ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])
        first = [_write(part, scope, level) for part in node.parts[:-1]]
        return ast.Call(ast.Name(_NAMES[op]), [*first, ast.Lambda(taken, body)], [])
    parts = [_write(part, scope, level) for part in node.parts]
    match op:
        case Op.NUMBER:
            return ast.Constant(value)
        case Op.VARIABLE:
            return ast.Name(scope[value] if value < len(scope) else f"s{value - len(scope) + 1}")
        case Op.N | Op.X:
            return ast.Name(_NAMES[op])
        case Op.EARLIER | Op.GIVEN:
            return ast.Subscript(ast.Name(_NAMES[op]), parts[0])
        case Op.COUNT:
            return ast.Call(ast.Name(_NAMES[op]), parts, [])
        case Op.EQUAL:
            return ast.Compare(parts[0], [ast.Eq()], parts[1:])
        case Op.IF:
            return ast.IfExp(parts[0], parts[1], parts[2])
    return ast.BinOp(parts[0], _SIGNS[op](), parts[1])
