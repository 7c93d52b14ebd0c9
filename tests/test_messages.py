"""What reaches the user is true, and harmless on a terminal."""

import json
import lzma
import os
import struct
import zlib

import pytest
from harness import (
    assert_refused, compile_c, dwarf2ctf, program, refusal, run, screen_of, summary,
)
from objects import assert_typed, make_object, make_program

# Each stands in for as many bytes: a line end, a tab, CSI in UTF-8 and alone, and a letter.
ODD = {b"NL": b"\n\t", b"C1": b"\xc2\x9b", b"LB": b"\x9b\x7f", b"OK": "ś".encode()}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    path = compile_c(tmp_path_factory.mktemp("odd") / "odd.o",
                     "struct a_NL_z { int b_C1_z, c_LB_z, d_OK_z, e_NL_z; } v_NL_z;")
    dwarf2ctf("--no-compress", path)
    image = path.read_bytes()
    for plain, control in ODD.items():
        image = image.replace(plain + b"_z", control + b"_z")
    path.write_bytes(image)
    return path


@pytest.mark.parametrize("terminal", ["xterm", "dumb"])
@pytest.mark.parametrize("command", [
    "dwarf2ctf dump --ctf", "dwarf2ctf dump --btf", "dwarf2ctf dump --dwarf",
    "dwarf2ctf show --ctf", "dwarf2ctf-ctfdump",
])
def test_control_characters_in_names(command, terminal, odd):
    name, *words = command.split()
    env = {"TERM": terminal, "NO_COLOR": 1}
    screen = screen_of(lambda fd: run(program(name), *words, odd, stdout=fd, env=env)).decode()
    for shown in ("a_??_z", "b_?_z", "c_??_z", "d_ś_z", "e_??_z"):
        assert shown in screen
    assert "\t_z" not in screen and "\x9b" not in screen


def test_control_characters_in_json_and_messages(odd):
    text = dwarf2ctf("dump", "-f", "json", odd).stdout
    assert r'"b_\u009b_z"' in text and r'"c_\u009b\u007f_z"' in text and '"d_ś_z"' in text
    assert json.loads(text)["types"]
    assert refusal("dump", "a\x9b\nś").startswith("dwarf2ctf: a??ś: ")


def xz_with_large_dictionary(image):
    """The block's header follows the stream's, and gives the size in one byte: 384 MiB."""
    stream = bytearray(lzma.compress(image))
    stream[16] = 33
    stream[20:24] = struct.pack("<I", zlib.crc32(stream[12:20]))
    assert lzma.decompress(stream) == image
    return stream


def zstd_with_large_window(image):
    """One raw block, in a frame whose window is 256 MiB."""
    stream = b"\x28\xb5\x2f\xfd\0\x90" + (len(image) << 3 | 1).to_bytes(3, "little") + image
    assert run("zstd", "-d", "--long=28", input=stream, text=False).stdout == image
    return stream


@pytest.mark.parametrize("compress", [xz_with_large_dictionary, zstd_with_large_window])
def test_a_limit_is_not_called_damage(compress, tmp_path):
    path = make_object(tmp_path / "module.ko.packed")
    path.write_bytes(compress(path.read_bytes()))
    assert "damaged" not in assert_refused(path, "past the limit")


def test_summary_that_cannot_be_written(tmp_path):
    path = make_program(tmp_path / "program")
    with open("/dev/full", "w") as full:
        assert refusal(path, stdout=full).endswith(
            "summary: No space left on device; 1 file was converted all the same")
    assert_typed(path)


@pytest.mark.parametrize("name", ["build tmp", r"a\b -- c"])
def test_jobserver_with_an_escaped_path(name, tmp_path):
    path, escaped = make_object(tmp_path / "unit.o"), name.replace("\\", "\\\\").replace(" ", r"\ ")
    os.mkfifo(tmp_path / name)
    with open(tmp_path / name, "r+b", buffering=0) as fifo:
        fifo.write(b"+")
        env = {"MAKEFLAGS": f" -j3 --jobserver-auth=fifo:{escaped}"}
        assert summary("-j6", path, cwd=tmp_path, env=env)["threads"] == 2


def test_verify_shows_progress_only_on_a_terminal(tmp_path):
    path = make_program(tmp_path / "program")
    dwarf2ctf(path)
    assert not dwarf2ctf("verify", path).stderr

    def screen(*options):
        return screen_of(lambda fd: dwarf2ctf("verify", *options, path, stderr=fd,
                                              env={"TERM": "xterm"}))

    shown = screen()
    assert b"/3  reading the DWARF" in shown and shown.endswith(b"\r\033[K")
    assert not screen("-q")
