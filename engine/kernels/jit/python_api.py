"""The part of Python's C interface that kernels' entries use. All of it is in the stable ABI of Python 3.11."""

FASTCALL = 0x80
"""`METH_FASTCALL`: a function takes its `self`, an array of arguments and their number."""

PYTHON_FUNCTIONS = {
    "PyBool_FromLong": ("pointer", "word"),  # The argument is 0 or 1, so Windows' 32-bit `long` reads the same.
    "PyBuffer_Release": ("void", "pointer"),
    "PyBytes_FromStringAndSize": ("pointer", "pointer", "word"),
    "PyErr_Clear": ("void",),
    "PyErr_Occurred": ("pointer",),
    "PyEval_RestoreThread": ("void", "pointer"),
    "PyEval_SaveThread": ("pointer",),
    "PyFloat_AsDouble": ("double", "pointer"),
    "PyFloat_FromDouble": ("pointer", "double"),
    "PyImport_ImportModule": ("pointer", "pointer"),
    "PyLong_AsLongLong": ("word", "pointer"),
    "PyLong_FromLongLong": ("pointer", "word"),
    "PyModule_Create2": ("pointer", "pointer", "int"),
    "PyObject_CallMethod": ("pointer", "pointer", "pointer", "pointer", "..."),
    "PyObject_GetAttr": ("pointer", "pointer", "pointer"),
    "PyObject_GetBuffer": ("int", "pointer", "pointer", "int"),
    "PyObject_IsTrue": ("int", "pointer"),
    "PyTuple_GetItem": ("pointer", "pointer", "word"),
    "PyTuple_Size": ("word", "pointer"),
    "PyUnicode_InternFromString": ("pointer", "pointer"),
    "Py_BuildValue": ("pointer", "pointer", "..."),
    "Py_DecRef": ("void", "pointer"),
}
"""By name: the type of the result, and then those of the arguments. A word is a whole number of 64 bits."""
