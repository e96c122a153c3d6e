"""A waveform is cut into the steps of the model, or refused with the cause."""

import random
from itertools import pairwise

import pytest

from coco.support.errors import CocoError
from coco.trace.model import NET_SHIFT, PULSE, VALUE_MASK
from coco.trace.waveform import first_cycle_after_reset, read_waveform

from helpers.yosys_designs import Design

PORTS = "$var wire 1 c clk $end $var wire 1 a a $end"


def flop(kind="$_DFF_P_", **pins):
    return Design("a").cell(kind, C="clk", D="a", Q="q", **pins)


def scope(path, declarations):
    names = path.split(".")
    opening = "".join(f"$scope module {name} $end\n" for name in names)
    return opening + declarations + " $upscope $end" * len(names)


@pytest.fixture
def read(tmp_path):
    def read(design, header, body, labelled=()):
        netlist = design.read(tmp_path)
        path = tmp_path / "my trace.vcd"
        path.write_text(f"$timescale 1ps $end\n{header}\n$enddefinitions $end\n{body}")
        return read_waveform(path, netlist, "clk", [netlist.names.index(name) for name in labelled]), netlist

    return read


def event_text(event, netlist):
    text = f"{netlist.names[event >> NET_SHIFT]}={'01x'[event & VALUE_MASK]}"
    return f"{text}!" if event & PULSE else text


def steps(trace, netlist):
    """Returns each step as text: `a=1`, with `!` for a pulse."""
    events = [event_text(event, netlist) for event in trace.events]
    return [" ".join(events[start:end]) for start, end in pairwise(trace.offsets)]


def refusal(read, *arguments):
    with pytest.raises(CocoError) as caught:
        read(*arguments)
    return str(caught.value).partition("my trace.vcd")[2]


def test_a_change_at_an_edge_comes_just_after_it(read):
    body = "#0 1c 0a 0q #5 0c #10 1a 1c #15 0c #20 1c 1q #25 0c 0a #30 1c #35 0c #40 1c\n"
    trace, netlist = read(flop(), f"{PORTS} $var reg 1 q q $end", body)
    assert steps(trace, netlist) == ["a=0 q=0", "a=1", "a=0 q=1", "", ""]
    assert not trace.starts_low


@pytest.mark.parametrize("first", ["0c", "xc", "", "xc #1 0c"])
def test_a_clock_that_does_not_start_high_gives_one_step_before_the_first_cycle(read, first):
    body = f"#0 0a {first} #5 1c #10 0c 1a #15 1c\n"
    trace, netlist = read(flop(), PORTS, body)
    assert (steps(trace, netlist), trace.starts_low) == (["a=0", "a=1", ""], True)
    assert steps(*read(flop("$_DFF_N_"), PORTS, body)) == ["a=0", "", "a=1", ""]


def test_pulses_and_unknown_values(read):
    body = """
        #0  1c xa 0a             #5  0c
        #10 1c 1a #12 0a         #15 0c
        #20 1c #22 1a            #25 0c
        #30 1c 0a 1a             #35 0c
        #40 1c za                #45 0c
        #50 1c xa                #55 0c
        #60 1c 0a #62 1a #63 0a  #65 0c
    """
    assert steps(*read(flop(), PORTS, body)) == ["a=0", "a=0!", "a=1", "a=1!", "a=x", "", "a=0!"]


def test_an_input_that_changes_within_the_first_step_is_not_steady(read):
    assert steps(*read(flop(), PORTS, "#0 1c 0a #2 1a\n")) == ["a=1!"]


@pytest.mark.parametrize("upto", [0, 1])
@pytest.mark.parametrize("name", ["v [{}]", "v[{}]", "\\v[{}] "])
def test_split_bits_go_by_their_declared_index(read, upto, name):
    design = Design().port("v", "input", ["$0", "$1", "$2"], offset=4, upto=upto)
    header = "$var wire 1 c clk $end" + "".join(f" $var wire 1 {i} {name.format(i)} $end" for i in (5, 4, 6))
    (step,) = steps(*read(design, header, "#0 1c 14 05 x6\n"))
    assert sorted(step.split()) == ["v[4]=1", "v[5]=0", "v[6]=x"]


@pytest.mark.parametrize("name", ["v", "v [3:0]", "v[7:4]", "v [0:3]"])
def test_vectors_are_extended_to_the_left(read, name):
    body = "#0 1c b10 v #1 0c #2 1c bx1 v\n"
    result = read(Design(v=4), f"$var wire 1 c clk $end $var wire 4 v {name} $end", body)
    assert steps(*result) == ["v[0]=0 v[1]=1 v[2]=0 v[3]=0", "v[0]=1 v[1]=x v[2]=x v[3]=x"]


def test_slices_and_wide_vectors(read):
    header = "$var wire 1 c clk $end $var wire 100 h v [101:2] $end $var wire 2 l v [1:0] $end"
    (step,) = steps(*read(Design(v=102), header, f"#0 1c b1{'0' * 98}1 h b10 l\n"))
    assert [event for event in step.split() if event.endswith("1")] == ["v[1]=1", "v[2]=1", "v[101]=1"]


@pytest.mark.parametrize(
    "declaration",
    [
        "$var reg 2 q \\u.mem[3] [1:0] $end",
        scope("u", "$var reg 2 q mem[3] $end"),
        scope("u", "$var reg 2 q mem[3] [1:0] $end"),
        scope("gen[0]", "$var wire 2 q copy[1:0] $end"),
    ],
)
def test_a_flop_is_found_under_any_alias(read, declaration):
    design = flop().name("u.mem[3]", ["0", "q"]).name("gen[0].copy", ["a", "q"])
    assert steps(*read(design, scope("top", f"{PORTS} {declaration}"), "#0 1c 0a b10 q\n")) == ["a=0 q=1"]


def test_the_scope_is_the_one_that_fits_best(read):
    dut = scope("dut", f"{PORTS} $var reg 1 q q $end {scope('child', PORTS)}")
    header = scope("TOP.tb", f"$var wire 1 c clk $end $var wire 1 o a $end $var real 64 r q $end {dut}")
    assert steps(*read(flop(), header, "#0 1c 0a 1o 1q r0.5 r\n")) == ["a=0 q=1"]


def test_scopes_that_fit_equally_well_must_agree(read):
    header = scope("one", PORTS) + " " + scope("two", PORTS.replace("a a", "b a"))
    assert steps(*read(flop(), header, "#0 1c 0a 0b\n")) == ["a=0"]
    message = ": scopes 'one' and 'two' both match the design, with different values; dump only one"
    assert refusal(read, flop(), header, "#0 1c 0a 1b\n") == message


def test_only_a_labelled_input_may_be_missing(read):
    header = scope("tb", f"{PORTS} $var wire 1 m masks $end")
    assert steps(*read(Design("a", "mask"), header, "#0 1c 0a\n", ["mask"])) == ["a=0"]
    message = ": the trace has no input 'mask' in 'tb'; did you mean 'masks'?"
    assert refusal(read, Design("a", "mask"), header, "#0 1c 0a\n") == message
    message = ": input 'a' has 2 bits in the design but 1 in the trace"
    assert refusal(read, Design(a=2), header, "#0 1c 0a\n") == message
    header = "$var wire 1 c clk $end $var wire 1 a a [0] $end"
    assert (
        refusal(read, Design(a=2), header, "#0 1c\n") == ": the trace has no input 'a[1]' in 'the top level'"
    )


@pytest.mark.parametrize(
    ("header", "body", "message"),
    [
        (
            "$var wire 1 c clk_i $end",
            "#0 1c\n",
            ": the trace has no one-bit signal 'clk' for the clock; did you mean 'clk_i'?",
        ),
        (PORTS, "#0 0c #5 1c #7 xc #9 1c\n", ": the clock 'clk' is x or z at time 7"),
        (PORTS, "#0 0c #5 1c 0c 1c\n", ": the clock 'clk' has two edges at time 5"),
        (PORTS, "#0 0c #5 1a\n", ": the trace has no cycle: the clock 'clk' never rises"),
        (PORTS, "", ": the trace has no cycle: the clock 'clk' never rises"),
        (PORTS, "#0 1c\n#90 0c\n#1", ":6: the trace is truncated or damaged: time goes back from 90 to 1"),
        (PORTS, "#0 1c\nb10", ":5: the trace is truncated or damaged at 'b10'"),
        (PORTS, "#0 1c\n1?\n", ":5: the trace is truncated or damaged: no variable has the code '?'"),
        (PORTS, "#0\n$dumpvars 1c\n", ":5: the trace is truncated before an $end"),
        (f"{PORTS} $var wire 1 ab b $end", "#0 1c\n0a", ":5: the trace is truncated within its last line"),
        ("$var wire wide c clk $end", "", ":2: malformed $var, or wider than 2^20 bits"),
        (f"{PORTS} $var wire 2 a b $end", "", ":2: code 'a' is declared with two widths"),
    ],
)
def test_bad_traces(read, header, body, message):
    assert refusal(read, flop(), header, body) == message


@pytest.mark.parametrize(
    ("change", "levels"),
    [
        ("bLHW v", "01x"),
        ("bU-h v", "xx1"),
        ("bH v", "001"),
        ("bUL v", "xx0"),
        ("b00101 v", "101"),
        ("Hv", "001"),
    ],
)
def test_nine_values_and_surplus_zeros_are_read(read, change, levels):
    header = "$var wire 1 c clk $end $var wire 3 v v $end"
    (step,) = steps(*read(Design(v=3), header, f"#0 Hc {change}\n"))
    assert step == " ".join(f"v[{index}]={level}" for index, level in enumerate(reversed(levels)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("sword v", ":4: the trace is damaged: 'v' has bits, but gets the value 'sword'"),
        ("b1011 v", ":4: the value 'b1011' has more digits than the 3 of 'v'"),
        ("rword f", ": the trace is damaged: its values cannot be decoded"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_without_the_text_of_a_panic(read, change, cause, capfd):
    header = "$var wire 1 c clk $end $var wire 3 v v $end $var real 64 f f $end"
    assert refusal(read, Design(v=3), header, f"#0 1c {change}\n") == cause
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x00\x00\x01\xff", "the trace is not a VCD or FST file"),
        (b"", "the trace is not a VCD or FST file"),
        (
            b"$scope module top $end\n$var wire 1",
            "the trace is truncated or damaged before \\$enddefinitions",
        ),
        (None, "cannot read the trace: No such file"),
    ],
)
def test_foreign_files(tmp_path, content, message):
    if content is not None:
        (tmp_path / "t.vcd").write_bytes(content)
    with pytest.raises(CocoError, match=message):
        read_waveform(tmp_path / "t.vcd", flop().read(tmp_path), "clk", ())


def test_a_file_as_an_editor_saves_it(tmp_path):
    text = f"\ufeff{PORTS}\r\n$enddefinitions $end\r\n\r\n#0\r\n1c\r\n$comment #9 1a $end\r\n  1a"
    (tmp_path / "t.vcd").write_bytes(text.encode())
    netlist = flop().read(tmp_path)
    assert steps(read_waveform(tmp_path / "t.vcd", netlist, "clk", ()), netlist) == ["a=1"]


def test_any_damaged_trace_is_read_or_refused(tmp_path):
    netlist = Design("a", v=3).read(tmp_path)
    rng = random.Random(3)
    refused = 0
    header = scope("top", f"{PORTS} $var wire 3 v v [2:0] $end")
    text = f"{header} $enddefinitions $end\n#0\n$dumpvars 0c 1a b1x v $end\n#5\n1c\nb101 v\n#10\n0c\n"
    for _ in range(300):
        start = rng.randrange(len(text))
        stray = rng.choice("01x#$b[: \né")
        end = start + rng.randrange(4)
        (tmp_path / "t.vcd").write_text(text[:start] + stray + text[end:])
        try:
            read_waveform(tmp_path / "t.vcd", netlist, "clk", ())
        except CocoError:
            refused += 1
    assert 100 < refused < 300


def test_a_pulse_that_reaches_an_asynchronous_reset_is_refused(read):
    design = flop("$_DFF_PN0_", R="r").cell("$_BUF_", A="a", Y="r")
    assert refusal(read, design, PORTS, "#0 1c 1a #5 0c #10 1c #12 0a #13 1a\n") == (
        ": input 'a' pulses within cycle 1 of the trace and reaches the asynchronous reset of 'q'; "
        "hold each of its values across a rising clock edge"
    )
    early = "#0 0c 1a #1 0a #2 1a #5 1c\n"
    assert steps(*read(design, PORTS, early)) == ["a=1!", ""]
    assert "pulses within cycle 0" in refusal(read, design.name("q", ["q"], init="1"), PORTS, early)


@pytest.mark.parametrize("kind", ["$_DFF_P_", "$_DFF_N_"])
@pytest.mark.parametrize(
    ("changes", "cycle"),
    [
        ({0: 0, 3: 1}, 0),
        ({0: 0, 20: 1}, 1),
        ({0: 0, 22: 1}, 1),
        ({0: 0, 27: 1}, {"$_DFF_P_": 1, "$_DFF_N_": 2}),
        ({0: "x", 1: 1, 20: 0, 30: 1}, 2),
        ({0: 0, 1: 1, 20: 0, 30: 1}, 0),
        ({0: 0, 30: 1}, 2),
        ({0: "x", 10: 1, 20: 0, 30: 1, 40: 0, 50: 1}, 2),
        ({0: 1}, 0),
    ],
)
def test_first_cycle_after_reset(read, kind, changes, cycle):
    clock = [(0, "0c")]
    clock += [(time, "0c") for time in range(5, 60, 10)]
    clock += [(time, "1c") for time in range(10, 60, 10)]
    events = sorted(clock + [(time, f"{level}a") for time, level in changes.items()])
    trace, netlist = read(flop(kind), PORTS, "".join(f"#{time} {change}\n" for time, change in events))
    expected = cycle[kind] if isinstance(cycle, dict) else cycle
    assert first_cycle_after_reset(trace, netlist, "a", 0) == expected


@pytest.mark.parametrize(
    ("port", "level", "message"),
    [
        ("a", 1, "the reset 'a' is never released: it does not go from 1 to 0"),
        ("aa", 0, "the reset 'aa' is not an input port; did you mean 'a'?"),
        ("clk", 0, "the reset 'clk' must be a one-bit input other than the clock"),
        ("a", 2, "the reset's active level must be 0 or 1, not 2"),
    ],
)
def test_bad_resets(read, port, level, message):
    with pytest.raises(CocoError) as caught:
        first_cycle_after_reset(*read(flop(), PORTS, "#0 1c 0a #5 0c #10 1c 1a\n"), port, level)
    assert str(caught.value) == message
