"""Prepares a server's memory so that forking a child, and ending it, are cheap."""

import ctypes
import gc
from pathlib import Path

MADV_COLLAPSE = 25


def prepare_memory_for_fork() -> None:
    # A collection in a child would write to every object it inherited, and so copy them all.
    gc.collect()
    gc.freeze()
    gc.enable()
    _collapse_heaps_to_huge_pages()


def _collapse_heaps_to_huge_pages() -> None:
    """Leaves fewer page table entries to copy. A kernel without huge pages, or older than 6.1, ignores it."""
    madvise = ctypes.CDLL(None).madvise
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        addresses, permissions, _offset, _device, _inode, *name = line.split()
        if permissions == "rw-p" and name in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in addresses.split("-"))
            madvise(ctypes.c_size_t(start), ctypes.c_size_t(end - start), MADV_COLLAPSE)
