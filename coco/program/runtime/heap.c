/* malloc and its kin, on a heap of a fixed size; and errno, which the C library would keep in a thread.
 *
 * Only the bytes that a run touches become data memory, so blocks are packed from the bottom up. A freed block is
 * neither cleared, split nor merged: the next request that fits takes it whole, with whatever it still holds. */

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef COCO_HEAP_BYTES
#define COCO_HEAP_BYTES 65536
#endif

#define REPLACEABLE __attribute__((weak))

/* Nothing defines this, so a call ends the run with an error. After a null pointer from malloc, a library would
 * return early, and the run would pass for one that has done its work. */
_Noreturn void __coco_heap_is_full(void);

/* The word in front of each block holds its size. The first word of a free block points to the next. */
struct free_block {
    struct free_block *next;
};

static _Alignas(max_align_t) unsigned char coco_heap[COCO_HEAP_BYTES];
static size_t coco_heap_used;
static struct free_block *coco_heap_free;

static size_t *size_of(void *block) { return (size_t *)block - 1; }

static void *reuse_block(size_t alignment, size_t size) {
    for (struct free_block **link = &coco_heap_free; *link; link = &(*link)->next) {
        struct free_block *block = *link;
        if (*size_of(block) >= size && ((uintptr_t)block & (alignment - 1)) == 0) {
            *link = block->next;
            return block;
        }
    }
    return NULL;
}

static void *new_block(size_t alignment, size_t size) {
    size_t start = coco_heap_used + sizeof(size_t);
    start += -((uintptr_t)coco_heap + start) & (alignment - 1);
    if (start > sizeof coco_heap || size > sizeof coco_heap - start)
        __coco_heap_is_full();
    coco_heap_used = start + size;
    *size_of(coco_heap + start) = size;
    return coco_heap + start;
}

/* A small block is aligned only for the objects that fit into it, which saves much of the heap. */
static void *allocate(size_t alignment, size_t size) {
    if (size < sizeof(struct free_block))
        size = sizeof(struct free_block);
    if (alignment == 0)
        alignment = 1;
    while (alignment < size && alignment < _Alignof(max_align_t))
        alignment *= 2;
    void *block = reuse_block(alignment, size);
    return block ? block : new_block(alignment, size);
}

static size_t product(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        __coco_heap_is_full();
    return bytes;
}

REPLACEABLE void *malloc(size_t size) { return allocate(1, size); }

REPLACEABLE void *aligned_alloc(size_t alignment, size_t size) { return allocate(alignment, size); }

REPLACEABLE void *memalign(size_t alignment, size_t size) { return allocate(alignment, size); }

REPLACEABLE int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = allocate(alignment, size);
    return 0;
}

REPLACEABLE void *calloc(size_t count, size_t size) {
    size_t bytes = product(count, size);
    return memset(malloc(bytes), 0, bytes);
}

REPLACEABLE void free(void *block) {
    if (!block)
        return;
    ((struct free_block *)block)->next = coco_heap_free;
    coco_heap_free = block;
}

REPLACEABLE void *realloc(void *block, size_t size) {
    if (!block)
        return malloc(size);
    size_t old_size = *size_of(block);
    if (size <= old_size)
        return block;
    void *larger = memcpy(malloc(size), block, old_size);
    free(block);
    return larger;
}

REPLACEABLE void *reallocarray(void *block, size_t count, size_t size) { return realloc(block, product(count, size)); }

REPLACEABLE int *__errno_location(void) {
    static int number;
    return &number;
}

REPLACEABLE int *___errno_location(void) __attribute__((alias("__errno_location")));
