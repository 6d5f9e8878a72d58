"""Arithmetic, comparison and indexing."""

import math
import operator
from collections.abc import Callable

from sayso.base.values import is_number
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.heap import CELL, Heap, Value, length
from sayso.kinds.script.values import KEY, equal, expect, key_of, misspelt, type_of

_OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def binary(heap: Heap, sign: str, left: Value, right: Value) -> Value:
    if sign in ("==", "!="):
        return equal(heap, left, right) == (sign == "==")
    if is_number(left) and is_number(right):
        heap.reserve(length(left) + length(right))
        try:
            return bounded(heap, _OPERATORS[sign](left, right))
        except ZeroDivisionError:
            raise ScriptError("division by zero") from None
        except OverflowError:
            return bounded(heap, math.inf)
    if type(left) is str and type(right) is str and sign[0] in "+<>":
        heap.reserve(len(left) + len(right))
        return _OPERATORS[sign](left, right)
    if sign == "+" and heap.kind(left) == heap.kind(right) == "array":
        first, second = heap[left]["items"], heap[right]["items"]
        heap.reserve((len(first) + len(second)) * CELL)
        return heap.array(first + second)
    hint = " Use str() to join text." if sign == "+" and str in (type(left), type(right)) else ""
    raise ScriptError(f"{sign} cannot take {type_of(heap, left)} and {type_of(heap, right)}.{hint}")


def bounded(heap: Heap, number: Value) -> Value:
    if isinstance(number, float) and not math.isfinite(number):
        raise ScriptError("The result is not a finite number.")
    if type(number) is int and (bits := number.bit_length()) > 64:
        heap.limits.check("script_integer_bits", bits, "A number has too many bits")
    return number


def sequence(heap: Heap, value: Value, use: str) -> Value:
    if type(value) is str:
        return value
    if heap.kind(value) != "array":
        raise ScriptError(f"{use} needs an Array or a String, not {type_of(heap, value)}.")
    return heap[value]["items"]


def index(heap: Heap, owner: Value, key: Value) -> Value:
    if heap.kind(owner) != "record":
        items = sequence(heap, owner, "Indexing")
        return items[position(heap, items, key)]
    entries = heap[owner]["entries"]
    if (stored := key_of(heap, key, "A record's key")) not in entries:
        raise misspelt(heap, "field", key, (each[:100].removeprefix(KEY) for each in entries))
    return entries[stored]


def position(heap: Heap, items: Value, key: Value) -> int:
    if not -len(items) <= expect(heap, key, "Int", "An index") < len(items):
        raise ScriptError(f"The index {key} is out of range, for a length of {len(items)}.")
    return int(key)
