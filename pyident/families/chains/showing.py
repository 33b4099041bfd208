"""Rows by their contexts, as chains and context trees print them."""

from pyident.base.showing import show_context
from pyident.data.outcomes import sort_key
from pyident.data.transitions import Context
from pyident.families.chains.graph import Table
from pyident.support.markup import latex_table, latex_text

_ROWS, _CELLS = 8, 16


def show_row(table: Table, context: Context) -> str:
    return f"after {show_context(context)}: {table[context]._listing()}"


def show_table(title: str, table: Table) -> str:
    """The title with the rows, on one line. A large table gets only its title."""
    if () in table:
        return f"independent symbols, {table[()]}"
    if len(table) > _ROWS or sum(len(row._weights) for row in table.values()) > _CELLS:
        return title
    return f"{title} ({'; '.join(show_row(table, c) for c in sorted(table, key=sort_key))})"


def latex_rows(table: Table) -> str:
    lines = [
        f"{latex_text(f'after {show_context(context)}:')} & {table[context]._latex()}"
        for context in sorted(table, key=sort_key)[: 2 * _ROWS]
    ]
    return latex_table(lines, more=len(table) > len(lines))
