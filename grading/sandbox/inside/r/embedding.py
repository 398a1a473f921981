"""Embeds libR in this process, and calls R functions with string arguments."""

import ctypes
import os
from ctypes import c_char_p, c_double, c_int, c_ssize_t, c_void_p
from pathlib import Path
from typing import Any

from ..runtime import RuntimeUnavailableError

NULL, REAL, STRING, LIST, RAW = 0, 14, 16, 19, 24
UTF8 = 1

_SIGNATURES: dict[str, list[Any]] = {
    "R_CHAR": [c_char_p, c_void_p],
    "R_tryEval": [c_void_p, c_void_p, c_void_p, ctypes.POINTER(c_int)],
    "Rf_allocVector": [c_void_p, c_int, c_ssize_t],
    "Rf_getAttrib": [c_void_p, c_void_p, c_void_p],
    "Rf_inherits": [c_int, c_void_p, c_char_p],
    "Rf_install": [c_void_p, c_char_p],
    "Rf_lang2": [c_void_p, c_void_p, c_void_p],
    "Rf_mkCharCE": [c_void_p, c_char_p, c_int],
    "Rf_protect": [c_void_p, c_void_p],
    "Rf_xlength": [c_ssize_t, c_void_p],
    "RAW": [c_void_p, c_void_p],
    "REAL": [ctypes.POINTER(c_double), c_void_p],
    "SET_STRING_ELT": [None, c_void_p, c_ssize_t, c_void_p],
    "STRING_ELT": [c_void_p, c_void_p, c_ssize_t],
    "TYPEOF": [c_int, c_void_p],
    "VECTOR_ELT": [c_void_p, c_void_p, c_ssize_t],
}


class EvaluationError(Exception):
    """R has already printed the message."""


class Interpreter:
    def __init__(self) -> None:
        try:
            self._r = r = ctypes.CDLL(str(Path(os.environ["R_HOME"], "lib", "libR.so")), ctypes.RTLD_GLOBAL)
        except OSError as error:
            raise RuntimeUnavailableError(
                "not-installed",
                f"R's shared library could not be loaded ({error}).",
                "Install an R that has it (apt install r-base-core r-cran-ggplot2) and restart Fitmark.",
            ) from error
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(r, name)
            function.restype, function.argtypes = result, arguments
        # R's handlers would turn a crash into a prompt.
        c_int.in_dll(r, "R_SignalHandlers").value = 0
        options = [b"R", b"--vanilla", b"--no-echo", b"--no-readline"]
        r.Rf_initialize_R(len(options), (c_char_p * len(options))(*options))
        # Otherwise R exits after an error that nothing catches.
        c_int.in_dll(r, "R_Interactive").value = 1
        r.setup_Rmainloop()
        self._base, self._names, self._na_string = (
            c_void_p.in_dll(r, name).value for name in ("R_BaseEnv", "R_NamesSymbol", "R_NaString")
        )

    def set_temp_directory(self, directory: str) -> None:
        self._temp_directory = ctypes.create_string_buffer(os.fsencode(directory))
        c_void_p.in_dll(self._r, "R_TempDir").value = ctypes.addressof(self._temp_directory)

    def load(self, path: Path) -> int:
        """Return the value of an R file's last expression, permanently protected from garbage collection."""
        source = self._r.Rf_protect(self._apply(self._r.Rf_install(b"parse"), [str(path)]))
        call = self._r.Rf_protect(self._r.Rf_lang2(self._r.Rf_install(b"eval"), source))
        return self._r.Rf_protect(self._evaluate(call))

    def call(self, function: int, texts: list[str]) -> Any:
        result = self._r.Rf_protect(self._apply(function, texts))
        try:
            return self._convert_value(result)
        finally:
            self._r.Rf_unprotect(1)

    def _apply(self, function: int, texts: list[str]) -> int:
        r = self._r
        argument = r.Rf_protect(r.Rf_allocVector(STRING, len(texts)))
        for index, text in enumerate(texts):
            # R's strings cannot hold NUL.
            r.SET_STRING_ELT(argument, index, r.Rf_mkCharCE(text.replace("\0", "␀").encode(), UTF8))
        call = r.Rf_protect(r.Rf_lang2(function, argument))
        try:
            return self._evaluate(call)
        finally:
            r.Rf_unprotect(2)

    def _evaluate(self, call: int) -> int:
        failed = c_int()
        result = self._r.R_tryEval(call, self._base, failed)
        if failed:
            raise EvaluationError
        return result

    def _convert_value(self, value: int) -> Any:
        """Lists with names become dicts, raw vectors bytes, and vectors of class "one" their only element."""
        r = self._r
        kind, length = r.TYPEOF(value), r.Rf_xlength(value)
        if kind == NULL:
            return None
        if kind == RAW:
            return ctypes.string_at(r.RAW(value), length)
        if kind == LIST:
            members = [self._convert_value(r.VECTOR_ELT(value, index)) for index in range(length)]
            names = self._convert_value(r.Rf_getAttrib(value, self._names))
            return members if names is None else dict(zip(names, members, strict=True))
        if kind == REAL:
            elements = r.REAL(value)[:length]
        elif kind == STRING:
            texts = (r.STRING_ELT(value, index) for index in range(length))
            elements = [None if text == self._na_string else r.R_CHAR(text).decode(errors="replace") for text in texts]
        else:
            raise EvaluationError
        return elements[0] if r.Rf_inherits(value, b"one") else elements
