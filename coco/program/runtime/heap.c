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

struct header {
    _Alignas(max_align_t) size_t size; /* of the block that follows */
    struct header *next_free;
};

static _Alignas(max_align_t) unsigned char coco_heap[COCO_HEAP_BYTES];
static size_t coco_heap_used;
static struct header *coco_heap_free;

static void *reuse_block(size_t alignment, size_t size) {
    for (struct header **link = &coco_heap_free; *link; link = &(*link)->next_free) {
        struct header *header = *link;
        if (header->size >= size && ((uintptr_t)(header + 1) & (alignment - 1)) == 0) {
            *link = header->next_free;
            return header + 1;
        }
    }
    return NULL;
}

static void *new_block(size_t alignment, size_t size) {
    size_t start = coco_heap_used + sizeof(struct header);
    start += -((uintptr_t)coco_heap + start) & (alignment - 1);
    if (start > sizeof coco_heap || size > sizeof coco_heap - start)
        __coco_heap_is_full();
    coco_heap_used = start + size;
    struct header *header = (struct header *)(coco_heap + start) - 1;
    header->size = size;
    return header + 1;
}

static void *allocate(size_t alignment, size_t size) {
    if (alignment < _Alignof(max_align_t))
        alignment = _Alignof(max_align_t);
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
    struct header *header = (struct header *)block - 1;
    header->next_free = coco_heap_free;
    coco_heap_free = header;
}

REPLACEABLE void *realloc(void *block, size_t size) {
    if (!block)
        return malloc(size);
    size_t old_size = ((struct header *)block - 1)->size;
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
