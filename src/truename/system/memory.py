"""Keeping a long-lived process small."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and each then keeps the room of its largest parse trees.

    One heap halves the daemon's memory, and costs nothing while threads take turns under Python's lock.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
