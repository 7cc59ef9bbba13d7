"""Compiles kernels with Numba, and keeps their machine code on disk.

A kernel is a loop that is too slow in Python. `compiled` has the decorators that make one. `instructions`, `bits`,
`quads`, `lanes` and `tally` have the operations that Numba lacks. At a kernel's first call, `dispatchers` loads its
`machine_code`, or has `compiler` make it. `ahead` compiles the common ones on spare cores meanwhile.

Cached code is filed under a digest of its source, from `digests`, in the folder that `cache` names. `remembered` keeps
a digest from one command to the next. Those three import neither Numba nor NumPy, so the command line can use them.
"""
