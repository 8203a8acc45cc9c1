"""numba's ``njit``, with a cache that many jobs on many machines can share.

numba's own takes no lock, so on a cold cache every job compiles the same code, and two CPUs can
write theirs under one name. Here each CPU model has its own files, and one job compiles a function
while the others wait for the result.
"""

import hashlib
import inspect
import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target

_SECONDS_TO_WAIT = 120
"""For another job's compilation. After that the job is taken to be suspended or lost."""


def njit(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a function on its first call, and keep the code. The options are numba's."""
    if function is None:
        return partial(njit, **options)
    # A call would reach one version of a function in the job that compiled it and another in jobs
    # that load it, and under fastmath the two may round differently.
    options["forceinline"] = "fastmath" in options
    dispatcher = numba.njit(**options)(function)
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return dispatcher
    compile_unlocked = dispatcher.compile
    dispatcher._cache = shared = _open_cache(function)

    def compile_once(signature: Any) -> Any:
        with global_compiler_lock, shared.held:
            return compile_unlocked(signature)

    dispatcher.compile = compile_once
    return dispatcher


class _NamedByCpu(CompileResultCacheImpl):
    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"{super().get_filename_base(fullname, abiflags)}-{_cpu()}"


class _SharedCache(FunctionCache):
    """Takes a lock when it lacks a function. Leaving ``held`` releases that."""

    _impl_class = _NamedByCpu

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.held = ExitStack()

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """numba watches only the function's own file, and not those of the functions it calls."""
        used = map(self._py_func.__globals__.get, self._py_func.__code__.co_names)
        files = {inspect.getfile(f.py_func) for f in used if isinstance(f, Dispatcher)} | {__file__}
        sources = b"".join(Path(file).read_bytes() for file in sorted(files))
        return super()._index_key(sig, codegen), hashlib.sha256(sources).hexdigest()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if found := super().load_overload(sig, target_context):
            return found
        from filelock import FileLock

        lock = FileLock(Path(self.cache_path, f"{self._impl.filename_base}.lock"), _SECONDS_TO_WAIT)
        with suppress(OSError, NotImplementedError):  # Without the lock, only time is lost.
            self.held.enter_context(lock)
        return super().load_overload(sig, target_context)


def _open_cache(function: Callable[..., Any]) -> _SharedCache:
    """The cache where numba would put it: NUMBA_CACHE_DIR, beside the source, or in the home."""
    try:
        return _SharedCache(function)
    except RuntimeError:  # None of those can be written.
        numba.config.CACHE_DIR = str(_temporary_folder())  # type: ignore[attr-defined]
        return _SharedCache(function)


@cache
def _cpu() -> str:
    """A short name for the model and the instruction sets that numba compiles for."""
    target = cpu_target.target_context.codegen().magic_tuple()
    return hashlib.sha256(repr(target).encode()).hexdigest()[:8]


def _temporary_folder() -> Path:
    """A folder that this user's jobs share. What it holds is run, so nobody else may write it."""
    folder = Path(tempfile.gettempdir(), f"paraling-numba-{os.getuid()}")
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    status = folder.lstat()
    is_private = status.st_uid == os.getuid() and not status.st_mode & 0o077
    return folder if is_private and stat.S_ISDIR(status.st_mode) else Path(tempfile.mkdtemp())
