"""Numba's compiler, without the work that kernels don't need. Only a process that has to compile imports it.

A kernel comes out with the same types and arithmetic as from `numba.njit`, in a quarter of the time. `reading` turns
bytecode into Numba's IR, and `inference` gives it types. `lowering` writes LLVM's code straight from SSA form, and
`shortcuts` has the commonest operations in few instructions. `linking` optimises a kernel together with its helpers,
once. Kernels can't use closures, generators, `with`, `try` or `raise`, whose passes are left out.
"""
