// What the five ciphers for ise_core have in common.
//
// A define chooses the form:             Another chooses the operation:
//   (none)     masked with the extension   (none)     the key schedule, then encryption
//   BASE       masked in the base ISA      DECRYPT    the key schedule, then decryption
//   UNMASKED   not masked                  SCHEDULE   the key schedule alone
//
// ROUNDS=N shortens a cipher. Each reads the secrets `key` and `text` from memory and writes the output `result`.

#if defined(BASE) && defined(UNMASKED)
#error BASE and UNMASKED exclude each other
#endif
#if defined(DECRYPT) && defined(SCHEDULE)
#error DECRYPT and SCHEDULE exclude each other
#endif

#if !defined(BASE) && !defined(UNMASKED)
#define EXTENSION
#endif
#if !defined(DECRYPT) && !defined(SCHEDULE)
#define ENCRYPT
#endif

#ifdef UNMASKED
#define SHARES 1
#else
#define SHARES 2
#endif

// A cipher defines FULL_ROUNDS before it includes this file.
#ifndef ROUNDS
#define ROUNDS FULL_ROUNDS
#endif
#if ROUNDS < 1 || ROUNDS > FULL_ROUNDS
#error ROUNDS must lie between 1 and the number of rounds of the whole cipher
#endif

// Room for a value in memory: share 0 at `name`, and share 1 at `name + bytes`.
.macro shared_data name, bytes
        .pushsection .bss
        .balign 4
\name:  .zero   SHARES * (\bytes)
        .popsection
.endm

// The same, labelled as a secret of that name. Here and below, `bytes` must be a plain number.
.macro secret_data name, bytes
        shared_data \name, \bytes
#ifdef UNMASKED
        # coco: secret \name = \name[\bytes]
#else
        # coco: secret \name = \name[\bytes] ^ \name+\bytes[\bytes]
#endif
.endm

// Makes such a value an output.
.macro output name, symbol, bytes
#ifdef UNMASKED
        # coco: output \name = \symbol[\bytes]
#else
        # coco: output \name = \symbol[\bytes] ^ \symbol+\bytes[\bytes]
#endif
.endm

// A fresh random word, in the base ISA.
.macro draw register
        lw      \register, %lo(coco_rng)(x0)
.endm
