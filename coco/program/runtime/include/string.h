/* The part of <string.h> that coco supplies. */
#ifndef COCO_STRING_H
#define COCO_STRING_H

#include <stddef.h>

void *memcpy(void *__restrict to, const void *__restrict from, size_t size);
void *memset(void *to, int byte, size_t size);

#endif
