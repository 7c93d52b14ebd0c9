"""dwarf2ctf-pahole: kbuild's flags, kfuncs, DWARF2CTF_FLAGS and make's jobserver."""

import json
import os
import shutil

import pytest

from harness import (CLANG, TESTDATA, assert_refused, check, compare, compile_c, dwarf2ctf, facts,
                     load, program, refusal, run, section, stats)

NAME = "dwarf2ctf-pahole"
LINUX_6_12 = ("--btf_features=encode_force,var,float,enum64,decl_tag,type_tag,optimized_func,"
              "consistent_func,decl_tag_kfuncs")
# What shows in the BTF of features.c when each feature is on.
MARKS = {
    "var": "VAR 'per_cpu'",
    "global_var": "VAR 'ordinary'",
    "float": "FLOAT 'double'",
    "enum64": "ENUM64 'wide'",
    "type_tag": "TYPE_TAG 'user'",
    "decl_tag": "DECL_TAG 'guarded'",
    "decl_tag_kfuncs": "DECL_TAG 'bpf_kfunc'",
    "attributes": "TYPE_TAG 'address_space(1)'",
}
OLD = "var enum64 type_tag decl_tag"
DEFAULT = f"{OLD} float decl_tag_kfuncs"


def pahole(*arguments, **options):
    return run(program(NAME), *arguments, **options)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("pahole") / "features.o",
                     TESTDATA / "kernel" / "features.c", cc=CLANG, flags=("-c", "-O2"))


@pytest.fixture
def vmlinux(compiled, tmp_path):
    return shutil.copy(compiled, tmp_path / "vmlinux")


@pytest.fixture
def module(vmlinux, tmp_path):
    pahole("-J", LINUX_6_12, vmlinux)
    return compile_c(tmp_path / "module.ko", """
        struct shared { int cells[2][3]; double ratio; };
        struct own { struct shared *shared; } own;
        int module_function(struct own *it) { return it->shared->cells[1][1]; }""", cc=CLANG)


def test_version_is_what_kconfig_can_read():
    assert pahole("--version").stdout == "v1.32\n"
    assert pahole("--numeric_version").stdout == "132\n"
    assert "BTF" in pahole("--help").stdout


@pytest.mark.parametrize("flags, features", [
    ("", OLD),
    ("--skip_encoding_btf_vars --btf_gen_floats", "float enum64 type_tag decl_tag"),
    ("--btf_gen_floats -j --skip_encoding_btf_enum64", "var float type_tag decl_tag"),
    ("--btf_gen_floats -j --lang_exclude=rust --skip_encoding_btf_inconsistent_proto "
     "--btf_gen_optimized", f"{OLD} float"),
    ("--skip_encoding_btf_decl_tag --skip_encoding_btf_type_tag --btf_encode_force", "var enum64"),
    (f"-j {LINUX_6_12} --lang_exclude=rust", DEFAULT),
    (f"-j -j {LINUX_6_12} -j --btf_features=+reproducible_build --lang_exclude rust", DEFAULT),
    (f"-j8 {LINUX_6_12} --btf_features=attributes --btf_features=layout", f"{DEFAULT} attributes"),
    ("--btf_gen_floats --btf_features=var,,unheard_of --jobs=2", "var"),
    ("--btf_features enum64 --btf_gen_all --reproducible_build", "enum64 float"),
    ("--btf_features=decl_tag_kfuncs", ""),
    ("--btf_features=default --btf_attributes --jobs", f"{DEFAULT} attributes"),
    ("--btf_features_strict=+global_var", f"{DEFAULT} global_var"),
])
def test_flags_choose_features(vmlinux, flags, features):
    result = pahole("-J", *flags.split(), vmlinux)
    assert (result.stdout, result.stderr) == ("", "")
    dump = run("bpftool", "btf", "dump", "file", vmlinux).stdout
    assert {name for name, mark in MARKS.items() if mark in dump} == set(features.split())
    assert section(vmlinux, ".SUNW_ctf") is None


def test_every_supported_feature_passes_the_strict_form(vmlinux, tmp_path):
    supported = pahole("--supported_btf_features").stdout.strip()
    assert set(supported.split(",")) > set(MARKS)
    pahole(f"--btf_features_strict={supported}", f"--btf_encode_detached={tmp_path}/out", vmlinux)


@pytest.mark.parametrize("flags, status, word", [
    ("-J --btf_features_strict=true_signature", 1, "'true_signature'"),
    ("-J --show_reorg_steps", 64, "--show_reorg_steps"),
    ("-J -C", 64, "-C"),
    ("-J -jmany", 64, "many"),
    ("-J --lang_exclude=klingon", 64, "klingon"),
    ("-J another.o", 64, "one file"),
    ("", 64, "-J"),
    ("-J --btf_base missing", 1, "missing"),
])
def test_refusals_name_the_cause(vmlinux, flags, status, word):
    assert_refused(vmlinux, word, *flags.split(), name=NAME, status=status)


def test_only_a_lack_of_dwarf_is_passed_over(vmlinux, tmp_path):
    run("strip", "-g", vmlinux)
    before = vmlinux.read_bytes()
    pahole("-J", vmlinux)
    assert vmlinux.read_bytes() == before
    assert "missing" in refusal("-J", tmp_path / "missing", name=NAME)
    assert "ELF" in refusal("-J", shutil.copy(__file__, tmp_path), name=NAME)


def test_types_are_those_of_pahole(vmlinux, tmp_path):
    for tool, output in [("pahole", "theirs"), (program(NAME), "ours")]:
        run(tool, "--btf_gen_floats", "--btf_encode_detached", tmp_path / output, vmlinux)
    compare(facts(tmp_path / "ours"), facts(tmp_path / "theirs"))
    assert section(vmlinux, ".BTF") is None


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "powerpc64-linux-gnu"])
def test_kfuncs(tmp_path, target):
    path = compile_c(tmp_path / "kfuncs.o", TESTDATA / "kernel" / "features.c", cc=CLANG,
                     flags=("-c", "-O2", f"--target={target}"))
    pahole("-J", "--btf_features=+attributes", path)
    assert {fact for fact in facts(path, only="decltag") if "bpf_" in fact} == {
        "decltag func plain__kfunc bpf_kfunc",
        "decltag func fast_kfunc bpf_kfunc",
        "decltag func fast_kfunc bpf_fastcall",
        "decltag func arena_kfunc bpf_kfunc",
    }
    arena = "ptr tag(address_space(1))"
    check(path, "btf", f"""
        func arena_kfunc type fn(ptr char, {arena} int) -> {arena} void
        func not_a_kfunc type fn(ptr char, ptr int) -> ptr void""")


def test_flags_of_a_sorted_set_go_to_no_wrong_function(tmp_path):
    path = compile_c(tmp_path / "kfuncs.o", TESTDATA / "kernel" / "features.c", cc=CLANG,
                     flags=("-c", "-DID=7"))
    result = pahole("-J", "-V", "--btf_features=+attributes", path)
    assert "already sorted" in result.stdout + result.stderr
    check(path, "btf", """
        decltag func fast_kfunc bpf_kfunc
        absent decltag func fast_kfunc bpf_fastcall
        func arena_kfunc type fn(ptr char, ptr int) -> ptr void""")


def test_the_native_command_can_write_the_same(vmlinux, tmp_path):
    for flags, options in [
        ("--btf_features=+attributes", "--vars percpu --kfunc-attributes"),
        ("--btf_features=", "--vars none --btf-without float,enum64,type-tag,decl-tag"),
        ("--btf_gen_floats", "--vars percpu --btf-without kfunc-tag"),
    ]:
        pahole(flags, "--btf_encode_detached", tmp_path / "front", vmlinux)
        dwarf2ctf("--btf-file", tmp_path / "native", "--symbol-rules=kernel", "--flatten-arrays",
                  *options.split(), vmlinux)
        assert (tmp_path / "front").read_bytes() == (tmp_path / "native").read_bytes()


def test_a_module_is_split_and_can_be_done_again(vmlinux, module):
    pahole("-J", LINUX_6_12, "--btf_base", vmlinux, module)
    first = module.read_bytes()
    pahole("-J", LINUX_6_12, f"--btf_base={vmlinux}", module)
    assert module.read_bytes() == first
    assert stats(module, "btf", vmlinux)["struct"] == 1


def test_an_external_module_gets_a_distilled_base(vmlinux, module, tmp_path):
    flags = ("-J", LINUX_6_12, "--btf_features=distilled_base", "--btf_base", vmlinux, module)
    pahole(*flags, "--btf_encode_detached", tmp_path / "bare")
    check(tmp_path / "bare", "btf", "struct own size 8", vmlinux)
    assert section(module, ".BTF.base") is None
    pahole(*flags)
    (tmp_path / "base").write_bytes(section(module, ".BTF.base"))
    assert facts(tmp_path / "base", only="struct,member") == {"struct shared size 32"}


@pytest.mark.parametrize("detached", [False, True])
def test_the_environment_adds_ctf(vmlinux, module, tmp_path, detached):
    output = tmp_path / "bare" if detached else module
    flags = [f"--btf_encode_detached={output}"] * detached
    pahole("-J", LINUX_6_12, *flags, "--btf_base", vmlinux, module,
           env={"DWARF2CTF_FLAGS": " --ctf\t--label build-7 --vars=all --keep * "})
    check(module, "ctf", "func module_function type fn(ptr struct own) -> int")
    check(output, "btf", "var own type struct own", vmlinux)
    assert any("build-7" in line for line in load(module, "ctf").header)


def test_a_ctf_parent_leaves_the_btf_base_alone(vmlinux, module, tmp_path):
    dwarf2ctf("--ctf-file", tmp_path / "vmlinux.ctf", vmlinux)
    pahole("-J", LINUX_6_12, "--btf_base", vmlinux, module,
           env={"DWARF2CTF_FLAGS": f"--ctf --parent {tmp_path}/vmlinux.ctf"})
    assert stats(module, "ctf", tmp_path / "vmlinux.ctf")["struct"] == 1
    assert stats(module, "btf", vmlinux)["struct"] == 1


@pytest.mark.parametrize("flags", ["--frobnicate", "--ctf stray.o"])
def test_bad_environment_flags(vmlinux, flags):
    line = refusal("-J", vmlinux, name=NAME, status=64, env={"DWARF2CTF_FLAGS": flags})
    assert flags.split()[-1] in line
    assert pahole("--version", env={"DWARF2CTF_FLAGS": flags}).stdout == "v1.32\n"


def threads_used(vmlinux, makeflags, **options):
    result = pahole("-J", "-j4", vmlinux,
                    env={"MAKEFLAGS": makeflags, "DWARF2CTF_FLAGS": "--json"}, **options)
    return json.loads(result.stdout)["threads"]


@pytest.mark.parametrize("tokens, threads", [(b"", 1), (b"ab", 3), (b"abcde", 4)])
@pytest.mark.parametrize("form", ["auth=fifo:{path}", "auth={fd},{fd}", "fds={fd},{fd}"])
def test_jobserver_tokens_are_taken_and_given_back(vmlinux, tmp_path, form, tokens, threads):
    os.mkfifo(tmp_path / "fifo")
    with open(tmp_path / "fifo", "r+b", buffering=0) as fifo:
        fifo.write(tokens)
        address = form.format(path=fifo.name, fd=fifo.fileno())
        flags = f"rR -j9 --jobserver-auth=98,99 --jobserver-{address} -- X=--jobserver-auth=0,0"
        assert threads_used(vmlinux, flags, pass_fds=[fifo.fileno()]) == threads
        assert os.get_blocking(fifo.fileno())
        fifo.write(b"z")
        assert sorted(fifo.read(100)) == sorted(tokens + b"z")


def test_a_jobserver_that_is_not_there_is_ignored(vmlinux, tmp_path):
    (tmp_path / "plain").write_text("abc")
    with open(tmp_path / "plain", "r+") as plain:
        fd = plain.fileno()
        for address in ("98,99", "-2,-2", f"{fd},{fd}", f"fifo:{plain.name}", "fifo:", "x"):
            assert threads_used(vmlinux, f"-j9 --jobserver-auth={address}", pass_fds=[fd]) == 4
    assert (tmp_path / "plain").read_text() == "abc"


def test_under_a_real_make(vmlinux, tmp_path):
    (tmp_path / "Makefile").write_text(f"all:\n\t+@{program()} --json -j16 {vmlinux}\n")
    result = run("make", "-s", "-j3", "-C", tmp_path)
    assert json.loads(result.stdout)["threads"] == 3
    assert "jobserver" not in result.stderr
