/* The C library's <string.h>, without two functions of BSD whose names programs like to use for themselves. */
#define index coco_hidden_index
#define rindex coco_hidden_rindex
#include_next <string.h>
#undef index
#undef rindex
