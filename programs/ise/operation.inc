// Chooses one operation with -D OPERATION=NAME, such as b_and for mask.b.and. `none` is the empty program.
//
// It reads x in X0 and X1, perhaps y in Y0 and Y1, and leaves the output `result` in the place of x.

// How a value is held: `word`, `boolean` or `arithmetic`. `none` is no value.
.macro holds keyword, name, kind, first, second
.ifc \kind, none
.exitm
.endif
#ifdef UNMASKED
        # coco: \keyword \name = \first
#else
.ifc \kind, word
        # coco: \keyword \name = \first
.endif
.ifc \kind, boolean
        # coco: \keyword \name = \first ^ \second
.endif
.ifc \kind, arithmetic
        # coco: \keyword \name = \first - \second
.endif
#endif
.endm

// The kinds of x, y and the result, and the code of each form.
.macro operation name, x, y, result, extension, base, unmasked
.ifc \name, OPERATION
        .set    .Lknown, 1
        holds   secret, x, \x, X0, X1
        holds   secret, y, \y, Y0, Y1
        holds   output, result, \result, X0, X1
#if defined(UNMASKED)
        \unmasked
#elif defined(BASE)
        \base
#else
        \extension
#endif
.endif
.endm

.macro end_of_operations
        operation none, boolean, none, boolean
.ifndef .Lknown
        .error  "-D OPERATION must name one of this file's operations"
.endif
        ebreak
.endm
