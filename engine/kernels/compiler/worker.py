"""A process that compiles kernels for another. Requests and answers are pickled.

While it works on a request it sends floats, the share that is done. The answer is machine code, or a `str` that says
why there is none.
"""

import gc
import importlib
import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import BinaryIO

from engine.kernels.compiler.backend import compile_kernel
from engine.kernels.compiler.frontend import is_translated
from engine.kernels.jit import cache
from engine.kernels.jit.pool import Request

_NICENESS = 10
_REPORT_SECONDS = 0.25
_TRANSLATING_SHARE = 0.6
"""Of a kernel's time. The rest is LLVM's, which cannot be watched."""
_OBJECTS_BETWEEN_COLLECTIONS = 500_000
"""numba makes millions of small objects, and at Python's usual rate looking them over takes a fifth of the time."""


def _compile(request: Request, send: Callable[[object], None]) -> bytes | str:
    function = getattr(importlib.import_module(request.module), request.attribute).function
    if cache.file_name(function, request.target) != request.file_name:
        return "its source has changed since the program started. Start the program again."
    parts = function.with_callees()
    with ThreadPoolExecutor(1) as compiling:
        machine_code = compiling.submit(compile_kernel, function, request.target)
        while not wait([machine_code], _REPORT_SECONDS).done:
            translated = sum(part.size for part in parts if is_translated(part))
            send(_TRANSLATING_SHARE * translated / sum(part.size for part in parts))
    return machine_code.result()


def _take_standard_input() -> BinaryIO:
    """Move the input to a descriptor of its own.

    On Windows a library that is being loaded looks at standard input, and hangs while another thread is reading it.
    """
    source = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    return source


def _read_requests(source: BinaryIO, requests: queue.SimpleQueue[Request]) -> None:
    """The end of the input means that the asker has gone, and then the work stops wherever it is."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


def serve() -> None:
    if sys.platform != "win32":  # There the asker sets the priority.
        os.nice(_NICENESS)  # A game that is already running keeps its frame rate.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    answers = sys.stdout.buffer
    sys.stdout = sys.stderr

    def send(message: object) -> None:
        pickle.dump(message, answers)
        answers.flush()

    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_read_requests, args=(_take_standard_input(), requests), daemon=True).start()
    while True:
        request = requests.get()
        try:
            send(_compile(request, send))
        except Exception:
            send(traceback.format_exc())
