"""A label file gives the labels that it states, or an error with its line."""

import pytest

from coco.labels.label_file import read_label_file
from coco.labels.model import Sharing
from coco.support.errors import CocoError

from helpers.yosys_designs import Design


@pytest.fixture
def netlist(tmp_path):
    design = Design("a", "b", left=4, right=4).port("up", "input", ["$0", "$1", "$2"], offset=4, upto=1)
    for name in ("$m0", "$m1", "$hidden"):
        design.cell("$_DFF_P_", C="clk", D="a", Q=name)
    design.name("ram.mem[3]", ["$m0", "$m1"]).name("alias", ["a"]).name("zero", ["0"])
    return design.cell("$_NOT_", A="$hidden", Y="y").read(tmp_path)


@pytest.fixture
def read(tmp_path, netlist):
    def read(text):
        (tmp_path / "my labels.txt").write_bytes(text.encode())
        return read_label_file(tmp_path / "my labels.txt", netlist)

    return read


def test_every_kind(read, netlist):
    labels = read(
        """left [3:2] = secret 8:7
           ram.mem[3] [1:0] = secret 8:7
           a = secret 0
           up [0] = static_random
           up[2:1] = volatile_random
           y$1 = random
           right[1] = public
           right [0:0] = unimportant
           clk = unimportant"""
    )

    def names(nets):
        return [netlist.names[net] for net in nets]

    assert {secret.name: [names(share) for share in secret.shares] for secret in labels.secrets} == {
        "secret 0": [["a"]],
        "secret 7": [["left[2]"], ["ram.mem[3][0]"]],
        "secret 8": [["left[3]"], ["ram.mem[3][1]"]],
    }
    assert names(labels.random) == ["up[6]"]
    assert names(labels.volatile) == ["up[5]", "up[4]", "y$1"]
    assert labels.public == {netlist.signals["right"].nets[1]: "right[1]"}


def test_arithmetic_shares(read, netlist):
    shares = netlist.signals["left"].nets, netlist.signals["right"].nets
    labels = read("left [3:0] = share s mod 13\nright [3:0] = SHARE -s MOD 0xd")
    assert labels.secrets == (Sharing("s", shares, 13, frozenset({1})),)


def test_a_file_as_people_save_it(read):
    untidy = "\ufeff# inputs:\r\n\r\n\tleft[ 1 : 0 ]=SECRET  1 : 0  # a = b\r\n\\b   =  Static_Random"
    assert read(untidy) == read("left [1:0] = secret 1:0\nb = static_random\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lefty [1:0] = public", "the design has no signal 'lefty'; did you mean 'left'?"),
        ("ram.mem[4] = public", "the design has no signal 'ram.mem[4]'; did you mean 'ram.mem[3]'?"),
        (
            "up [4] = public",
            "bit 4 is out of range: the bits of 'up' count from 0, the least significant, to 2",
        ),
        ("left [0:3] = public", "the range 0:3 runs upwards; write it as 3:0"),
        ("left = static_random", "'left' has 4 bits; say which, as in 'left [3:0]'"),
        ("left [3:0] = secret 1", "'left [3:0]' has width 4, but 'secret 1' has 1"),
        ("b = secret", "expected 'secret N' or 'secret HIGH:LOW'"),
        ("b = secert 1", "unknown kind of label 'secert'; did you mean 'secret'?"),
        ("b = public 1", "unexpected '1' after 'public'"),
        ("b secret 1", "expected 'NAME [HIGH:LOW] = KIND', found 'b secret 1'"),
        ("alias = static_random", "'a' is already labelled on line 1"),
        ("lefty = unimportant", "the design has no signal 'lefty'; did you mean 'left'?"),
        ("a = public at 3", "'a' is already labelled on line 1"),
        ("b = public from 3 to 2", "expected 'from FIRST to LAST', with LAST no earlier than FIRST"),
        ("b = secret 1 fresh from 0 to 999999999", "more bits are labelled than the limit of 1,000,000"),
        ("y = output 0 from 1", "an output is taken in one cycle; say 'at N'"),
        ("right [3:0:2] = public", "steps of 2 from 0 miss 3; name both ends, as in 2:0:2"),
        ("right [3:0:0] = public", "a stride must be at least 1"),
        ("u*.r = random", "no signal of the design matches 'u*.r'"),
        (
            "r*3] = random",
            "no signal of the design matches 'r*3]'; "
            "a * stays within one level, and ** would match 'ram.mem[3]'",
        ),
        ("b = not y", "'y' has no label of its own to complement"),
        ("b = not left [1:0]", "'b' has width 1, but 'left [1:0]' has 2"),
        ("b = not a at 2", "expected 'NAME = not OTHER', which holds whenever OTHER has a label"),
        ("a = not a", "'a' is already labelled on line 1"),
        ("zero = secret 0", "'zero' cannot be labelled: it has a bit that is constant or unused"),
        ("clk = public", "'clk' is the clock, which cannot be labelled"),
        ("left [3:0] = share s", "expected 'share NAME mod Q' or 'share -NAME mod Q'"),
        ("left [3:0] = share t mod 17", "'left [3:0]' has width 4, but a share modulo 17 has 5"),
        ("left [3:0] = share s mod 16", "secret 's' is shared modulo 13 above, not 16"),
        ("b = share t mod 1", "the modulus must be from 2 to 2^32, not 1"),
    ],
)
def test_bad_lines(read, tmp_path, line, message):
    with pytest.raises(CocoError) as caught:
        read(f"a = secret 0\nright [3:0] = share s mod 13\n{line}\n")
    assert str(caught.value) == f"{tmp_path / 'my labels.txt'}:3: {message}"


@pytest.mark.parametrize("text", ["", "a = unimportant\nalias = unimportant\nleft [3:0] = static_random\n"])
def test_no_secret(read, text):
    with pytest.raises(CocoError, match=r"labels\.txt: no secret is labelled"):
        read(text)


def test_missing_file(tmp_path, netlist):
    with pytest.raises(CocoError, match=r"absent\.txt: cannot read the labels: No such file"):
        read_label_file(tmp_path / "absent.txt", netlist)
