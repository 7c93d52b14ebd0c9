"""DWARF units that are assembled entry by entry."""

from harness import run

TAGS = dict(array=0x01, enum=0x04, member=0x0D, pointer=0x0F, unit=0x11, struct=0x13, proto=0x15,
            typedef=0x16, parameter=0x05, subrange=0x21, base=0x24, const=0x26, enumerator=0x28,
            atomic=0x47, label=0x0A, namespace=0x39, argument=0x2F, vendor=0x5101)
ATTRIBUTES = dict(name=0x03, size=0x0B, language=0x13, value=0x1C, bound=0x2F, at=0x38,
                  encoding=0x3E, type=0x49, line=0x3B, bits=0x0D, from_top=0x0C, bit=0x6B,
                  specification=0x47)
# A form's code, and how to write a value in it.
FORMS = dict(
    addr=(0x01, ".quad {}"), block2=(0x03, ".short 1; .byte {}"),
    block4=(0x04, ".long 1; .byte {}"),
    data2=(0x05, ".short {}"), data4=(0x06, ".long {}"), data8=(0x07, ".quad {}"),
    string=(0x08, '.asciz "{}"'), block=(0x09, ".byte 2, 0x23, {}"),
    block1=(0x0A, ".byte 2, 0x23, {}"), data1=(0x0B, ".byte {}"), flag=(0x0C, ".byte {}"),
    sdata=(0x0D, ".sleb128 {}"), strp=(0x0E, ".long {}"), udata=(0x0F, ".uleb128 {}"),
    ref_addr=(0x10, ".long {} - unit"), ref1=(0x11, ".byte {} - unit"),
    ref2=(0x12, ".short {} - unit"), ref4=(0x13, ".long {} - unit"), ref8=(0x14, ".quad {} - unit"),
    ref_udata=(0x15, ".uleb128 {} - unit"), indirect=(0x16, ".byte 0x16, 0x05; .short {}"),
    sec_offset=(0x17, ".long {}"), exprloc=(0x18, ".byte 2, 0x23, {}"), flag_present=(0x19, ""),
    strx=(0x1A, ".uleb128 {}"), addrx=(0x1B, ".uleb128 {}"), ref_sup4=(0x1C, ".long {}"),
    strp_sup=(0x1D, ".long {}"), data16=(0x1E, ".quad {}, 0"), line_strp=(0x1F, ".long {}"),
    ref_sig8=(0x20, ".quad {}"), loclistx=(0x22, ".uleb128 {}"), rnglistx=(0x23, ".uleb128 {}"),
    ref_sup8=(0x24, ".quad {}"), strx1=(0x25, ".byte {}"), strx2=(0x26, ".short {}"),
    strx3=(0x27, ".byte {}, 0, 0"), strx4=(0x28, ".long {}"), addrx1=(0x29, ".byte {}"),
    addrx2=(0x2A, ".short {}"), addrx3=(0x2B, ".byte {}, 0, 0"), addrx4=(0x2C, ".long {}"),
    unknown=(0x7E, ""),
)
DEFAULT_FORMS = dict(name="string", type="ref4")
C, CXX, GO = 0x0C, 0x04, 0x16


class Unit:
    """One DWARF 5 unit. An attribute is a value, or (form, value)."""

    def __init__(self, language=C, first_code=1):
        self.info, self.abbrev, self.code = [], [], first_code
        self.die("unit", children=True, language=language)
        self.die("base", "int", name="int", size=4, encoding=5)

    def die(self, tag, label=None, children=False, **attributes):
        self.info += [f"{label}:" if label else "", f".uleb128 {self.code}"]
        self.abbrev.append(f".uleb128 {self.code}, {TAGS[tag]}, {int(children)}")
        self.code += 1
        for name, value in attributes.items():
            form, value = value if isinstance(value, tuple) else (
                DEFAULT_FORMS.get(name, "data1"), value)
            self.abbrev.append(f".uleb128 {ATTRIBUTES[name]}, {FORMS[form][0]}")
            self.info.append(FORMS[form][1].format(value))
        self.abbrev.append(".byte 0, 0")

    def end(self):
        self.info.append(".byte 0")

    def assemble(self, directory, padded=True):
        """The reader takes no fast path near the end of a unit, so padding decides the path."""
        if padded:
            self.die("label", name="x" * 300)
        source = directory / "unit.s"
        source.write_text("\n".join([
            ".section .debug_info", "unit: .long end - unit - 4; .short 5; .byte 1, 8; .long 0",
            *self.info, ".byte 0", "end:",
            ".section .debug_abbrev", *self.abbrev, ".byte 0",
            ".section .debug_str", '.asciz "pooled"', '.asciz ""',
            ".section .debug_line_str", '.asciz "pooled"',
            ".section .debug_str_offsets", ".long 8; .short 5, 0; .long 0", "",
        ]))
        run("as", source, "-o", directory / "unit.o")
        return directory / "unit.o"
