"""The side-scroller's rules, which with `wall_slip` match the Mario AI Framework 0.8.0 bit for bit.

Positions and speeds are 32-bit floats, and every operation on them is rounded to 32 bits. Numba
widens a float32 that meets a Python number, so constants here are wrapped in `F`, and formulas
keep their order. x grows to the right and y downwards; a body's (x, y) is between its feet.
"""
