"""Calls of device functions, whose bodies have the same shapes as the kernel's."""

from __future__ import annotations

from dataclasses import replace

from .arrays import generic
from .builder import Builder, Together, shape
from .emitter import Operand
from .operands import condition, value


def emit_call(b: Builder, callee: Builder, target: str, arguments: list[Operand]) -> str:
    """The whole sequence goes on one line, so that shrinking keeps all of it or none."""
    result, kinds = b.register(), [kind for kind, _ in callee.parameters]
    parts = [
        f".param .{kind} param{i}; st.param.{kind} [param{i}], {argument};"
        for i, (kind, argument) in enumerate(zip(kinds, arguments))
    ]
    call = f"(retval0), {target}, ({', '.join(f'param{i}' for i in range(len(kinds)))})"
    if target == callee.name:
        call = f"call.uni {call};"
    else:
        prototype, parameters = b.module.name("prototype"), ", ".join(f".param .{kind} _" for kind in kinds)
        call = f"{prototype}: .callprototype (.param .b32 _) _ ({parameters}); call {call}, {prototype};"
    b.lines.append(f"\t{{ {' '.join(parts)} .param .b32 retval0; {call} ld.param.b32 {result}, [retval0]; }}")
    return result


def define(function: Builder) -> None:
    function.emit("st.param.b32", "[func_retval0]", function.total)
    function.emit("ret")
    function.module.definitions.append(function.text())


@shape(2, nests=True)
def call(b: Builder) -> None:
    callee, kind = Builder(b.module, b), b.pick("direct", "direct", "direct", "recursive", "indirect")
    scope = callee.scope
    scope.together = b.scope.together if kind == "direct" else Together.THREAD
    scope.depth, scope.repeats = b.scope.depth + 1, b.scope.repeats * (3 if kind == "recursive" else 1)
    scope.values.append(first := callee.receive("u32", value(b)))
    for array in b.scope.readable[-1:] + b.scope.private[-1:]:
        words = array.words and replace(array.words, operand=callee.receive("u32", array.words.operand))
        scope.readable.append(replace(array, space="", base=callee.receive("u64", generic(b, array).base), words=words))
    if b.scope.private:
        scope.private.append(scope.readable[-1])
    callee.mix(first)
    callee.statements(2)
    if kind == "recursive":
        depth = callee.receive("u32", b.op("and.b32", value(b), 3))
        with callee.when(callee.op("setp.ne.s32", depth, 0)):
            same = [callee.op(f"ld.param.{k}", f"[{name}]") for k, name in callee.parameters[1:-1]]
            callee.mix(emit_call(callee, callee, callee.name, [callee.total, *same, callee.op("add.s32", depth, -1)]))
    callee.close_scope()
    define(callee)

    target = callee.name
    if kind == "indirect":
        other = Builder(b.module, b)
        first, *_ = (other.receive(k) for k, _ in callee.parameters)
        other.mix(first)
        define(other)
        target = b.op("selp.b64", b.op("mov.u64", callee.name), b.op("mov.u64", other.name), condition(b))
    b.produce(emit_call(b, callee, target, callee.arguments))
