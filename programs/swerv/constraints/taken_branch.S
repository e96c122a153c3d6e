// Four instructions behind a taken branch read their operands before they are squashed. So they
// must be unrelated to the shares that are still in flight.
// With -D BREAK the fourth reads the other share, although it never executes.

# coco: secret a = x5 ^ x6
# coco: output y = x10 ^ x6

_start: mv      x10, x5         # share 0
        beq     x0, x0, done
        nop
        nop
        nop
#ifndef BREAK
        nop
#endif
        mv      x11, x6         # share 1
done:   ebreak
