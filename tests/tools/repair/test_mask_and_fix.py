"""`coco mask --core` takes plain C to a proved program in one command."""

import json

import pytest

import coco

from helpers.circuits import write
from helpers.command_line import run_coco
from helpers.long_cases import long

SOURCE = """unsigned char key[2], out[2];
// coco: secret key
// coco: output out
static const unsigned char sbox[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};
int main(void) {
    for (int i = 0; i < 2; i++)
        out[i] = sbox[key[i] & 15] ^ key[1 - i];
}
"""


def mask_command(folder, *options):
    write(folder, "a.c", SOURCE)
    return run_coco("mask", "a.c", "-o", "a.S", *options, folder=folder)


@pytest.mark.parametrize("core", [long("ibex_secured"), "thumb2"])
def test_plain_c_becomes_a_proved_program(tmp_path, core):
    result = mask_command(tmp_path, "--core", core, "--json", "a.json")
    assert result.returncode == 0
    assert result.stdout.startswith(f"SECURE  a.S on {core}, order 1, glitch+transition")
    assert "  scope  " in result.stdout
    assert coco.verify(tmp_path / "a.S", core).verdict == "secure"
    assert coco.run(tmp_path / "a.S", core, values={"key": "1732"}).outputs == {"out": "3f11"}

    written = json.loads((tmp_path / "a.json").read_text())
    assert written["subject"]["program"] == ["a.S"]
    origins = {line["origin"] for line in written["repair"]["lines"]}
    assert origins
    assert origins <= {"a.c:6", "a.c:7", "a.c:8", "lookup.sbox.0"}


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--core", "ibex_secured", "--isa", "thumb2"], 2, "ibex_secured does not run thumb2"),
        (["--json", "a.json"], 2, "--json needs --core"),
        (["--max-cycles", "5"], 2, "--max-cycles needs --core"),
        (["--core", "rv32", "--timeout", "0.001"], 3, "the time limit of 0.001 s ran out"),
    ],
)
def test_nothing_is_written_without_a_result(tmp_path, options, code, message):
    result = mask_command(tmp_path, *options)
    assert (result.returncode, (tmp_path / "a.S").exists()) == (code, False)
    assert message in result.stderr
