"""All that we use of numba beyond its documented interface. pyproject.toml bounds its version for this file's sake."""

import functools
import gc
import pickle
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

import llvmlite.binding as llvm
import numba
from numba.core import cgutils
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import lower_builtin, type_callable

from card_envs.engine import _cache as cache
from card_envs.engine import _meanwhile as meanwhile

Function = TypeVar("Function", bound=Callable[..., Any])

# Without the runtime nothing can allocate, and no reference counts are kept.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# The NUMBA_ variables that change the code. What one run compiles for debugging must not slow down the next.
CODE_SETTINGS = "BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT"
SLOW_AT_PDEP = "bdver4", "znver1", "znver2"


def compiled_as(signature: Any, generate: Callable[..., Any]) -> Callable[[Function], Function]:
    """Compile calls of a function to the LLVM code of `generate(builder, *arguments)`. Its body serves Python.

    An array arrives as a pointer to its first item.
    """

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, numba.types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        result = generate(builder, *arguments)
        return context.get_dummy_value() if result is None else result

    return functools.partial(_register, signature, lower)


def has_quick_pdep(builder: Any) -> bool:
    """Whether the code is for a processor with x86's instruction of that name. Before Zen 3, AMD's is slow."""
    _, processor, features = cpu_target.target_context.codegen().magic_tuple()
    return builder.module.triple.startswith("x86_64") and "+bmi2" in features and processor not in SLOW_AT_PDEP


def on_the_stack(item: Any, size: int) -> Callable[[Function], Function]:
    """Compile calls of a function without arguments to an array on the caller's stack."""
    kind = item[::1]

    def lower(context: Any, builder: Any, *_: Any) -> Any:
        memory = cgutils.alloca_once(builder, context.get_data_type(item), size=size)
        array = context.make_array(kind)(context, builder)
        length, stride = (context.get_constant(numba.intp, number) for number in (size, item.bitwidth // 8))
        context.populate_array(array, data=memory, shape=[length], strides=[stride], itemsize=stride, meminfo=None)
        return array._getvalue()

    return functools.partial(_register, kind(), lower)


def _register(signature: Any, lower: Callable[..., Any], function: Function) -> Function:
    type_callable(function)(lambda context: functools.wraps(function)(lambda *arguments: signature))
    lower_builtin(function, *signature.args)(lower)
    return function


def _passes(library: Any, level: int) -> Any:
    options = llvm.create_pipeline_tuning_options(speed_level=min(level, numba.config.OPT))
    options.loop_vectorization, options.slp_vectorization = numba.config.LOOP_VECTORIZE, numba.config.SLP_VECTORIZE
    return llvm.create_pass_builder(library._codegen._tm, options)


class _KernelCode(JITCodeLibrary):
    """Optimised in one go. numba's other passes are there to remove reference counts, and we keep none."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes = _passes(self, 1)
                passes.getFunctionPassManager().run(function, passes)

    def _optimize_final_module(self) -> None:
        passes = _passes(self, 3)
        passes.getModulePassManager().run(self._final_module, passes)


class _RuleCode(_KernelCode):
    """Left for the kernel to finish. numba would make machine code of each rule, with all that the rule calls."""

    codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)  # see `save_overload`

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class RuleCompiler(Compiler):
    code: type[_KernelCode] = _RuleCode

    def define_pipelines(self) -> Any:
        self.state.library = self.code(self.state.targetctx.codegen(), "card-envs")
        self.state.library.enable_object_caching()
        return super().define_pipelines()


class _KernelCompiler(RuleCompiler):
    code = _KernelCode

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        was_collecting = gc.isenabled()
        gc.disable()  # numba makes millions of objects, and drops few
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class _DisjointArrays(_KernelCompiler):
    """Tells LLVM that a write to one of a kernel's arrays changes no other, so that it needn't read those again."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


def compile_cached(function: Callable[..., Any], disjoint: bool = False, at_once: bool = False) -> Any:
    """`numba.njit`, with our cache in place of numba's; see `card_envs.engine._cache` for why."""
    compiler = _DisjointArrays if disjoint else _KernelCompiler
    compiled = numba.njit(nogil=True, pipeline_class=compiler, **OPTIONS)(function)
    compiled._cache = _CodeCache(function)
    if at_once:
        compiled._compile_for_args = functools.partial(_load_or_stand_in, compiled, compiled._compile_for_args)
    return compiled


def _load_or_stand_in(compiled: Any, compile_for: Callable[..., Any], *arguments: Any) -> Any:
    """What to call, for arguments of types that have no code yet."""
    if not meanwhile.is_worthwhile(arguments):
        return compile_for(*arguments)
    if global_compiler_lock._lock.acquire(blocking=False):  # loading would wait for any thread that compiles
        try:
            if compiled._cache.load(tuple(map(compiled.typeof_pyval, arguments)), compiled.targetctx):
                return compile_for(*arguments)
        finally:
            global_compiler_lock._lock.release()
    return functools.partial(meanwhile.attempt, compiled.py_func, compile_for)


class _CodeCache(NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self.name, self.function = function.__qualname__, function
        self.version = functools.cache(self._version)

    def load(self, signature: Any, context: Any) -> bytes | None:
        return cache.load(self.name, self.version(signature, context.codegen()))

    def _version(self, signature: Any, codegen: Any) -> str:
        settings = [getattr(numba.config, name) for name in CODE_SETTINGS]
        compiler = sys.version, numba.__version__, settings, cache.fingerprint(compile_cached)
        return cache.digest(cache.fingerprint(self.function), signature, codegen.magic_tuple(), compiler)

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        content = self.load(signature, context)
        if content is None:
            cache.report_miss()
            return None
        rtsys.initialize(context)  # all that loaded code needs; numba's full refresh would double the start-up time
        return CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, result: CompileResult) -> None:
        for environment in result._find_referenced_environments():  # those of its rules, which `print` needs
            result.codegen.set_env(environment.env_name, environment)
        if not result.library.has_dynamic_globals:  # those are addresses, valid in this process only
            content = numba.core.serialize.dumps(result._reduce())
            cache.store(self.name, self.version(signature, result.codegen), content)
