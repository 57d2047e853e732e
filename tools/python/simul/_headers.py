"""Reads the library's C headers into ctypes, so that no signature, structure or constant is written down twice."""

import ctypes
import re
from typing import Any

PRIMITIVES: dict[str, Any] = {
    "void": None,
    "bool": ctypes.c_bool,
    "char": ctypes.c_char,
    "int": ctypes.c_int,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    **{f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
NOISE = re.compile(r"/\*.*?\*/|^#(?:[^\n]*\\\n)*[^\n]*|\[\[.*?\]\]", re.DOTALL | re.MULTILINE)


class Declarations:
    """Every pointer is a plain address, except that `const char *` is bytes."""

    def __init__(self, text: str) -> None:
        self.constants: dict[str, int] = {"INT32_MAX": 2**31 - 1}
        self.types = dict(PRIMITIVES)
        text = NOISE.sub("", text)
        for name, members in re.findall(r"enum (\w*) ?\{(.*?)\}", text, re.DOTALL):
            self.types[name] = ctypes.c_int
            self._read_enum(members)
        text = re.sub(r"enum \{.*?\}(?= \w)", "int", text.replace("\n", " \n"), flags=re.ASCII)
        self._bodies = dict(re.findall(r"typedef struct (\w+) \{(.*?)\} \1;", text, re.DOTALL))
        prototypes = re.findall(r"^(?!static|typedef)(\w[\w *]*?)(\w+)\(([^;{]*)\) ?;", text, re.MULTILINE)
        self._prototypes = {name: (result, parameters) for result, name, parameters in prototypes}

    def _number(self, expression: str) -> int:
        return int(eval(expression, {"__builtins__": {}}, self.constants))

    def _read_enum(self, members: str) -> None:
        value = -1
        for member in filter(str.strip, members.split(",")):
            name, _, expression = member.partition("=")
            value = self.constants[name.strip()] = self._number(expression) if expression else value + 1

    def type_of(self, declaration: str) -> Any:
        """The type that a declaration starts with."""
        words = [word for word in re.findall(r"\w+|\*", declaration) if word != "const"]
        if "*" in words:
            return ctypes.c_char_p if words[:2] == ["char", "*"] and words.count("*") == 1 else ctypes.c_void_p
        if words[0] not in self.types:
            fields = [field for line in self._bodies[words[0]].split(";")[:-1] for field in self._fields(line)]
            self.types[words[0]] = type(words[0], (ctypes.Structure,), {"_fields_": fields})
        return self.types[words[0]]

    def _fields(self, line: str) -> list[tuple[str, Any]]:
        if function := re.search(r"\(\*(\w+)\)", line):
            return [(function[1], ctypes.c_void_p)]
        base, declarators = re.sub(r"\b(const|struct)\b", "", line).split(maxsplit=1)
        fields = []
        for declarator in declarators.split(","):
            kind = self.type_of(f"{base} {declarator}")
            for extent in reversed(re.findall(r"\[(.*?)\]", declarator)):
                kind *= self._number(extent)
            fields.append((re.findall(r"\w+", declarator)[0], kind))
        return fields

    def signature_of(self, name: str) -> tuple[Any, list[Any]]:
        result, parameters = self._prototypes[name]
        listed = [parameter for parameter in parameters.split(",") if parameter.strip() not in ("void", "...")]
        return self.type_of(result), [self.type_of(parameter) for parameter in listed]
