"""Turns a kernel into machine code. Only this package imports numba, and the wheels leave it out.

`frontend` makes LLVM code from Python, `entry` adds the function that Python calls, and `backend` makes an object file.
`worker` is the process that does all this for another.
"""
