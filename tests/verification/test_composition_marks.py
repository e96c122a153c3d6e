"""`--compose` finds gadgets by the label file and by fullVerif's attributes, and trusts neither."""

import pytest

import coco

from helpers.composed_designs import by_composition, designed, failed_conditions

PRODUCT = """
module product #(parameter D = 2) (input clk, {share} input [1:0] x, {share} input [1:0] y,
        {mask} input r, {share} output [1:0] z);
    reg [1:0] y_q, own, hidden, u, v; reg r_q;
    always @(posedge clk) begin
        r_q <= r; y_q <= y; hidden <= {{y[0], y[1]}} ^ {{2{{r}}}};
        own <= x & y_q; u <= ~x & {{2{{r_q}}}}; v <= x & hidden;
    end
    assign z = own ^ u ^ v;
endmodule
module by_share(input clk, x0, x1, y0, y1, r, output z0, z1);
    product inner(clk, {{x1, x0}}, {{y1, y0}}, r, {{z1, z0}});
endmodule
module pair(input clk, input [3:0] x, y, input [1:0] r, output [3:0] z);
    product #(2) low(clk, x[1:0], y[1:0], r[0], z[1:0]), high(clk, x[3:2], y[3:2], r[1], z[3:2]);
endmodule
"""
PLAIN = PRODUCT.format(share="", mask="")
ATTRIBUTED = '(* fv_prop = "PINI", fv_strat = "assumed" *)' + PRODUCT.format(
    share='(* fv_type = "sharing" *)', mask='(* fv_type = "random" *)'
).replace("module pair", '(* fv_prop = "PINI", fv_strat = "composite" *) module pair')
BODY = """reg [S] d = 0; always @(posedge clk) d <= a; wire [S] e; wire [3:0] c;
    pair both(clk, {d, d}, {a, b}, rnd[1:0], c);
    by_share split(clk, c[0], c[1], b[0], b[1], rnd[2], e[0], e[1]);"""
MASKS = "rnd [3:0] = volatile_random\n"


def composed(folder, lines, gadget=PLAIN, suffix=".v"):
    design = designed(folder, BODY, cycles=5, labels=MASKS + lines, gadget=gadget)
    return by_composition(design.rename(design.with_suffix(suffix)))


@pytest.mark.parametrize(
    ("lines", "gadget", "suffix"),
    [
        ("product = gadget", PLAIN, ".v"),
        ("pro* = gadget", PLAIN, ".sv"),
        ("pair = gadget\nby_share = gadget in x0,x1 y0, y1 out z0,z1", PLAIN, ".v"),
        ("", ATTRIBUTED, ".v"),
        ("", ATTRIBUTED, ".sv"),
    ],
    ids=["name", "pattern", "ports", "attributes", "attributes in SystemVerilog"],
)
def test_each_way_to_mark_finds_all_three_gadgets(tmp_path, lines, gadget, suffix):
    report = composed(tmp_path, lines, gadget, suffix)
    assert (report.verdict, sum(report.settled.values())) == ("secure", 3)


def test_an_attribute_is_only_a_claim(tmp_path):
    report = composed(tmp_path, "", ATTRIBUTED.replace("u <= ~x & {2{r_q}}", "u <= {2{r_q}}"))
    assert report.verdict != "secure"
    assert "is not PINI" in failed_conditions(report)


def test_a_design_without_marks_is_told_how_to_give_them(tmp_path):
    assert "'MODULE = gadget'" in " ".join(composed(tmp_path, "").notes)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("prodcut = gadget", "no instance of a module 'prodcut'; did you mean 'product'"),
        ("by_share = gadget", "no output of split holds 2 shares"),
        ("by_share = gadget in x0,x2 out z0,z1", "has no port 'x2'"),
        ("by_share = gadget x0", "expected 'MODULE = gadget'"),
    ],
)
def test_a_wrong_line_is_named(tmp_path, line, cause):
    with pytest.raises(coco.CocoError, match=f"labels.txt:6: .*{cause}"):
        composed(tmp_path, line)


@pytest.mark.parametrize(
    ("label", "next_mask", "is_proved"),
    [
        ("volatile_random", "s[1]", True),
        ("volatile_random from 0 to 3", "s[1]", False),
        ("volatile_random", "a[0]", False),
    ],
)
def test_masks_may_come_from_the_register_of_a_generator(tmp_path, label, next_mask, is_proved):
    body = f"""reg mask; always @(posedge clk) if (s[0]) mask <= {next_mask};
        reg [S] x = 0, y = 0; wire [S] c; always @(posedge clk) {{x, y}} <= s[2] ? {{a, b}} : 0;
        product only(clk, x, y, mask, c);"""
    labels = f"mask = {label}\nproduct = gadget"
    design = designed(tmp_path, body, controls=[0, 4, 1, 0, 0, 0], labels=labels, gadget=PLAIN)
    assert (by_composition(design).verdict == "secure") == is_proved


@pytest.mark.parametrize(("early_control", "verdict"), [(0, "secure"), (1, "leak")])
def test_a_bubble_must_not_carry_a_share_that_a_generator_took_early(tmp_path, early_control, verdict):
    body = """reg mask = 0; always @(posedge clk) mask <= s[0] & a[1];
        reg [S] x = 0, y = 0; wire [S] c; always @(posedge clk) {x, y} <= s[2] ? {a, b} : 0;
        product only(clk, x, y, mask, c); wire both = c[0] ^ a[0];"""
    controls, labels = [early_control] * 3 + [0] * 4, "mask = volatile_random\nproduct = gadget"
    design = designed(tmp_path, body, controls=controls, labels=labels, gadget=PLAIN)
    assert by_composition(design, from_cycle=3).verdict == verdict
