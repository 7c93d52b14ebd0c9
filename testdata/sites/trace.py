"""A gdb script for x86-64. It reads plan.json, runs the program, and writes events.json.

The plan lists sites by their addresses at link time, with BTF's own numbers for each location. An
event is a site's index with what its locations held, or an argument that the program reported.
"""

import json

import gdb

SIGNED, CONSTANT, ADDRESS, REGISTER, MEMORY, OFFSET = (1 << bit for bit in range(6))
GENERAL = "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15".split()
XMM0 = 17


def value_of(expression):
    return int(gdb.parse_and_eval(expression))


def register(number):
    if number >= XMM0:
        return value_of(f"$xmm{number - XMM0}.v2_int64[0]") % 2**64
    return value_of(f"(long)${GENERAL[number]}") % 2**64


def number_in(words, flags):
    data = b"".join(word.to_bytes(4, "little") for word in words)
    return int.from_bytes(data, "little", signed=bool(flags & SIGNED))


def evaluate(size, flags, words):
    if flags & CONSTANT:
        return number_in(words, flags) + (plan["base"] + bias if flags & ADDRESS else 0)
    if flags == REGISTER:
        return sum(register(word) << 64 * half for half, word in enumerate(words))
    total = (register(words[0]) + number_in(words[1:], flags)) % 2**64
    if flags & MEMORY:
        return int.from_bytes(gdb.selected_inferior().read_memory(total, size), "little")
    return total


class Site(gdb.Breakpoint):
    def stop(self):
        values = [place and evaluate(*place) % 256 ** place[0] for place in self.places]
        events.append(["site", self.index, values])


class Report(gdb.Breakpoint):
    def stop(self):
        names = [gdb.parse_and_eval(f"(char *)${name}").string() for name in ("rdi", "rsi")]
        events.append(["report", *names, register(1) | register(2) << 64])


with open("plan.json") as file:
    plan = json.load(file)
events = []
gdb.execute("starti")
bias = value_of("(long)&report") - plan["report"]
Report("*report", internal=True)
for index, (address, locations) in enumerate(plan["sites"]):
    site = Site(f"*{address + bias}", internal=True)
    site.index, site.places = index, locations
gdb.execute("continue")
assert value_of("$_exitcode") == 0
with open("events.json", "w") as file:
    json.dump(events, file)
