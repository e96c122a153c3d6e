// The word is ANDed with ever nearer rotations of itself. Both operands have the same masks, so one is refreshed.
// Coron, Prouff, Rivain and Roche treat such products in "Higher-Order Side Channel Security and Mask Refreshing".
#include "gadgets.h"

masked_word masked_all_set(masked_word word) {
    for (int distance = 16; distance > 0; distance /= 2)
        word = masked_and(word, masked_refresh(masked_rotate(word, distance)));
    return word;
}
