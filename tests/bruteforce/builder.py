"""Adds cells to a case, in forms that vary with the features drawn for it."""

from bruteforce.case import CLOCK, Case, Flop, Gate, Latch, Sharing, X

FEATURES = {
    "rebuilt_xors": 0.25,
    "falling_edges": 0.2,
    "clock_as_data": 0.15,
    "resets": 0.25,
    "enables": 0.25,
    "labelled_flops": 0.3,
    "omitted_flops": 0.2,
    "publics": 0.25,
    "pulses": 0.3,
    "unknowns": 0.2,
    "starts_low": 0.35,
    "late_start": 0.3,
    "latches": 0.2,
    "clock_gates": 0.2,
    "labelled_resets": 0.1,
    "late_labels": 0.2,
    "classic": 0.1,
}
"""How likely a case is to have each."""


class Builder:
    def __init__(self, rng, features=None):
        self.rng, self.case = rng, Case()
        if features is None:
            features = {name for name, likelihood in FEATURES.items() if rng.random() < likelihood}
        self.features = features
        self.resets = {}  # input -> active level

    def sometimes(self, feature, likelihood=0.4):
        return feature in self.features and self.rng.random() < likelihood

    def _add(self, stem, cell):
        net = f"{stem}{len(self.case.cells)}"
        self.case.cells[net] = cell
        return net

    def gate(self, kind, *inputs):
        return self._add(kind.lower(), Gate(kind, list(inputs)))

    def gate_with_x(self, kind, other):
        net = f"tied{len(self.case.cells)}"
        self.case.cells |= {f"{net}$1": Gate("TIED", []), net: Gate(kind, [other, f"{net}$1"])}
        return net

    def xor(self, first, *others):
        for other in others:
            first = self._xor(first, other)
        return first

    def _xor(self, a, b):
        gate = self.gate
        if not self.sometimes("rebuilt_xors", 0.7):
            return gate("XOR", a, b)
        form = self.rng.randrange(3)
        if form == 0:
            return gate("MUX", a, gate("NOT", a), b)
        if form == 1:
            return gate("AND", gate("OR", a, b), gate("NAND", a, b))
        both = gate("NAND", a, b)
        return gate("NAND", gate("NAND", a, both), gate("NAND", b, both))

    def control(self):
        """A net that carries no share and no mask."""
        if self.sometimes("clock_as_data"):
            return CLOCK
        net = self._add("c", None)
        if self.sometimes("publics"):
            self.case.labels[net] = "public"
        return self.register(net) if self.rng.random() < 0.25 else net

    def register(self, data=None):
        """A flop. Without `data`, it keeps its value."""
        rng, cells = self.rng, self.case.cells
        if data and self.sometimes("latches"):
            return self.latch(data)
        clock = self._gated_clock() if data and self.sometimes("clock_gates", 0.6) else CLOCK
        enable = self.control() if data and self.sometimes("enables") else None
        reset = self._reset(may_be_low=not enable) if self.sometimes("resets") else None
        net = f"q{len(cells)}"
        flop = Flop(
            data or net, self.sometimes("falling_edges"), reset, rng.getrandbits(1), rng.getrandbits(1)
        )
        if clock != CLOCK:
            flop.clock, flop.falling = clock, False
        if not reset and self.case.labelled and self.sometimes("labelled_resets"):
            flop.reset, flop.start = rng.choice(sorted(self.case.labelled)), flop.reset_value
        flop.recorded = not self.sometimes("omitted_flops")
        if flop.reset == reset and self.sometimes("unknowns", 0.15):
            flop.start = X
        if reset and self.resets[reset] == 0:
            cells[f"{net}$1"], flop.reset = Gate("NOT", [reset]), f"{net}$1"
        cells[net] = flop
        if enable:
            cells[f"{net}$1"], flop.data = Gate("MUX", [net, data, enable]), f"{net}$1"
        return net

    def latch(self, data, enable=None):
        """Open in one phase of the clock, perhaps behind a clock gate, or by a control input."""
        forms = (lambda: CLOCK, lambda: self.gate("NOT", CLOCK), self._gated_clock, self.control)
        enable = enable or self.rng.choice(forms)()
        return self._add("l", Latch(data, enable, self.rng.getrandbits(1), recorded=False))

    def _gated_clock(self):
        return self.gate("AND", CLOCK, self.latch(self.control(), self.gate("NOT", CLOCK)))

    def _reset(self, may_be_low):
        shared = [net for net, level in self.resets.items() if level == 1]
        if shared and self.rng.random() < 0.6:
            return shared[0]
        net = self._add("rst", None)
        self.resets[net] = self.rng.getrandbits(1) if may_be_low else 1
        return net

    def _holder(self, stem):
        if self.sometimes("labelled_flops", 0.6):
            return self.register(self.control() if self.rng.random() < 0.3 else None)
        return self._add(stem, None)

    def mask(self):
        net = self._holder("r")
        self.case.labels[net] = "volatile_random" if self.rng.random() < 0.25 else "static_random"
        return net

    def secret(self, count):
        shares = [self._holder("s") for _ in range(count)]
        name = f"secret {len(self.case.sharings)}"
        self.case.sharings.append(Sharing(name, [[net] for net in shares], [1] * count))
        return shares

    def arithmetic_secret(self, modulus, signs):
        name = f"w{len(self.case.sharings)}"
        bits = range((modulus - 1).bit_length())
        shares = [[f"{name}_{share}[{bit}]" for bit in bits] for share in range(len(signs))]
        self.case.cells |= dict.fromkeys(net for share in shares for net in share)
        self.case.sharings.append(Sharing(name, shares, list(signs), modulus))
        return shares

    def finish(self, cycles):
        """Draw the stimulus for `cycles` checked cycles."""
        case = self.case
        case.starts_low = "starts_low" in self.features
        case.from_cycle = self.rng.randint(1, 2) if "late_start" in self.features else 0
        case.steps = case.starts_low + (case.from_cycle + cycles) * (1 + case.has_phases)
        case.steps -= case.has_phases and self.rng.random() < 0.2
        labelled = case.labelled
        case.probing = "classic" if "classic" in self.features else case.probing
        for net in [it for it in sorted(labelled) if "[" not in it and self.sometimes("late_labels")]:
            first = self.rng.randrange(cycles)
            case.windows[net] = range(
                first, self.rng.randint(first, cycles) + 1 if net in case.inputs else first + 1
            )
        for net in case.inputs:
            if net in self.resets:
                active = self.resets[net]
                case.waves[net] = [(active ^ (self.rng.random() > 0.25),) for _ in range(case.steps)]
            elif net in labelled and case.labels.get(net) != "volatile_random":
                case.waves[net] = [(self.rng.getrandbits(1),)] * case.steps
            else:
                case.waves[net] = self._wave(is_control=net not in labelled)
        # A flop that starts in reset has captured nothing yet.
        for net, flop in case.of_type(Flop).items():
            reset = flop.reset and (case.cells[flop.reset].inputs[0] if "$" in flop.reset else flop.reset)
            if reset in self.resets and case.waves[reset][0] == (self.resets[reset],):
                case.cells[net].start = flop.reset_value
        return case

    def _wave(self, is_control):
        rng, wave = self.rng, []
        level, restlessness = rng.getrandbits(1), rng.choice((0, 0.2, 0.5))
        for _ in range(self.case.steps):
            before, level = level, level ^ (rng.random() < restlessness)
            if is_control and self.sometimes("unknowns", 0.15):
                wave.append((X,))
            elif is_control and self.sometimes("pulses", 0.3):
                wave.append(
                    rng.choice([(level, 1 - level, level), (1 - level, level), (before, before, level)])
                )
            else:
                wave.append((level,))
        return wave
