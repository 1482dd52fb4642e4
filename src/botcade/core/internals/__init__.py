"""Every use of Numba's private names and of LLVM, so that a new Numba has one place to upset."""
