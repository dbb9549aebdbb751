"""Kernels where there is no extension: compiled on this machine, cached on disk and loaded with llvmlite.

This needs no C compiler and no linker. The wheels leave the package out.
"""
