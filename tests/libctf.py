"""GNU CTF as binutils' libctf reads it, restated as the facts of typeinfo.py."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_long, c_uint32, c_void_p

import typeinfo
from typeinfo import Item, Type

Name, Dictionary, Id = c_char_p, c_void_p, c_long
Words = c_uint32 * 3


class Pair(ctypes.Structure):
    """The layout of ctf_arinfo_t; ctf_funcinfo_t has a count and flags in place of the second."""

    _fields_ = [("first", Id), ("second", Id), ("count", c_uint32)]


class Function(ctypes.Structure):
    _fields_ = [("result", Id), ("count", c_uint32), ("is_variadic", c_uint32)]


OnType = ctypes.CFUNCTYPE(c_int, Id, c_int, c_void_p)
OnName = ctypes.CFUNCTYPE(c_int, Name, Id, c_void_p)
OnMember = ctypes.CFUNCTYPE(c_int, Name, Id, c_long, c_void_p)
OnEnumerator = ctypes.CFUNCTYPE(c_int, Name, c_int, c_void_p)
LIBRARY = ctypes.CDLL("libctf.so.0")


def declare(name, result, *parameters):
    function = getattr(LIBRARY, f"ctf_{name}")
    function.restype, function.argtypes = result, parameters
    return function


open_file = declare("open", c_void_p, Name, Name, POINTER(c_int))
open_member = declare("dict_open", Dictionary, c_void_p, Name, POINTER(c_int))
message = declare("errmsg", Name, c_int)
attach = declare("import", c_int, Dictionary, Dictionary)
parent_of = declare("parent_dict", Dictionary, Dictionary)
by_name = declare("lookup_by_name", Id, Dictionary, Name)
by_variable = declare("lookup_variable", Id, Dictionary, Name)
by_symbol = declare("lookup_by_symbol_name", Id, Dictionary, Name)
kind_of = declare("type_kind", c_int, Dictionary, Id)
declared_kind = declare("type_kind_forwarded", c_int, Dictionary, Id)
name_of = declare("type_name_raw", Name, Dictionary, Id)
size_of = declare("type_size", c_long, Dictionary, Id)
target_of = declare("type_reference", Id, Dictionary, Id)
resolve = declare("type_resolve", Id, Dictionary, Id)
encoding_of = declare("type_encoding", c_int, Dictionary, Id, Words)
array_of = declare("array_info", c_int, Dictionary, Id, POINTER(Pair))
function_of = declare("func_type_info", c_int, Dictionary, Id, POINTER(Function))
arguments_of = declare("func_type_args", c_int, Dictionary, Id, c_uint32, POINTER(Id))
each_type = declare("type_iter_all", c_int, Dictionary, OnType, c_void_p)
each_variable = declare("variable_iter", c_int, Dictionary, OnName, c_void_p)
each_member = declare("member_iter", c_int, Dictionary, Id, OnMember, c_void_p)
each_enumerator = declare("enum_iter", c_int, Dictionary, Id, OnEnumerator, c_void_p)


def dictionary(path, member=None, parent=None):
    error = c_int()
    archive = open_file(bytes(path), None, byref(error))
    opened = archive and open_member(archive, member and member.encode(), byref(error))
    assert opened, message(error)
    assert not parent or attach(opened, dictionary(parent)) == 0
    return opened


def listed(each, callback_type, *owner):
    """The arguments with which an iterator calls back."""
    rows = []
    assert each(*owner, callback_type(lambda *row: rows.append(row[:-1]) or 0), None) == 0
    return rows


def read_type(d, id):
    kind, target, words = typeinfo.CTF_KINDS[kind_of(d, id)], target_of(d, id), Words()
    t = Type(kind, (name_of(d, id) or b"").decode(), ref=max(target, 0))
    # libctf gives a slice its base's kind. It is a bit-field to typeinfo as an integer of no size.
    if kind != "ptr" and target > 0 and resolve(d, id) == id:
        assert encoding_of(d, id, words) == 0
        return Type("int", ":", extra=tuple(words))
    if kind in ("int", "float", "enum", *typeinfo.AGGREGATES):
        t.size = size_of(d, id)
    if kind == "int":
        assert encoding_of(d, id, words) == 0
        t.extra = tuple(words)
    elif kind == "array":
        assert array_of(d, id, array := Pair()) == 0
        t.ref, t.extra = array.first, (array.count,)
    elif kind == "proto":
        assert function_of(d, id, function := Function()) == 0
        assert arguments_of(d, id, function.count, arguments := (Id * function.count)()) == 0
        t.ref = function.result
        t.items = [Item("", ref) for ref in [*arguments, *[0] * function.is_variadic]]
    elif kind == "fwd":
        t.extra = (typeinfo.CTF_KINDS[declared_kind(d, id)],)
    elif kind == "enum":
        t.items = [Item(n.decode(), 0, v) for n, v in listed(each_enumerator, OnEnumerator, d, id)]
    elif kind in typeinfo.AGGREGATES:
        t.items = [Item(n.decode(), *rest) for n, *rest in listed(each_member, OnMember, d, id)]
    return t


def facts(path, member=None, parent=None, *, own=False):
    """Without the sizes of enums, which libctf takes for 4. `own` leaves out the parent's."""
    d = dictionary(path, member, parent)
    family = [d, parent_of(d)] if parent_of(d) else [d]
    ids = [[id for id, _ in listed(each_type, OnType, one)] for one in family]
    types = {id: read_type(d, id) for some in ids for id in some}
    container = typeinfo.Container("ctf", ("", 3), types, ids[0])
    for name, id in listed(each_variable, OnName, d):
        assert by_variable(d, name) == id
        container.symbols.append((name.decode(), types[id] if types[id].kind == "proto" else id))
    found = typeinfo.Facts(container, False).all(not own)
    return {fact for fact in found if not fact.startswith(("enum ", "base : "))}


def check(path, expect, member=None, parent=None):
    """As harness.check()."""
    lines = (line.lstrip() for line in expect.splitlines())
    text = "\n".join(line for line in lines if not line.removeprefix("ctf: ").startswith("enum "))
    faults = list(typeinfo.unmet(facts(path, member, parent), text, "ctf"))
    assert not faults, "\n".join(faults)
