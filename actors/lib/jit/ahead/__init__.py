"""Compiles the common kernels on spare cores, before anything calls them.

Python passes a kernel its argument types only by calling it, so they are taken from a `listing` that `make kernel-list`
records. `builders` starts the processes that work through it, and `__main__` is what they run. The list is only a
forecast: a kernel that it lacks or has wrong is compiled at its first call.

`listing` and `builders` import neither Numba nor NumPy, so the command line can use them.
"""
