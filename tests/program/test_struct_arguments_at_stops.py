"""A struct of over 8 bytes is passed through a hidden pointer, and a stop holds for it too."""

import pytest

import coco

HEAD = """// coco: secret a = k0 ^ k1
int k0, k1, y;
struct block { int a, b, c, d; };
"""
PROGRAMS = {
    "filled by the caller": """static void finish(struct block s) {
            // coco: stop
            y = s.c;
        }
        int main(void) { finish((struct block){0, 0, k0 ^ k1, 0}); }""",
    "changed by the callee": """static void finish(int n, struct block s) {
            s.c ^= k1;
            // coco: stop
            y = s.c + n;
        }
        int main(void) { finish(1, (struct block){0, 0, k0, 0}); }""",
    "kept across a call that stops": """static void halt(void) {
            // coco: stop
        }
        static struct block finish(struct block s) { halt(); return s; }
        int main(void) { y = finish((struct block){0, 0, k0 ^ k1, 0}).c; }""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_unmasking_before_the_stop_is_checked(name, tmp_path):
    (tmp_path / "p.c").write_text(HEAD + PROGRAMS[name])
    report = coco.verify(tmp_path / "p.c", "ibex_secured", simulator="builtin", model="value")
    assert report.verdict == "leak"
