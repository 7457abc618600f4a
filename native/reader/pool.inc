// ---- The memory of all readers ------------------------------------------------------------------
//
// Mirrors take hundreds of megabytes, so they are kept in huge pages where there are any, and on
// whole cache lines. Freed blocks are used again, and never go back to the system.

#define CACHE_LINE 64u
#define MOST_LINES 256u // a larger block comes from malloc
#define HUGE_PAGE ((size_t)2 << 20)
#define CHUNK_BYTES (8 * HUGE_PAGE)

static struct {
    char *unused;
    size_t left;
    void *freed[MOST_LINES + 1]; // by lines; each block begins with the address of the next
} pool;

static size_t lines_of(size_t size) { return size ? (size - 1) / CACHE_LINE + 1 : 1; }

static bool add_chunk(void) {
    char *chunk = malloc(CHUNK_BYTES + HUGE_PAGE);
    if (!chunk) return false;
    pool.unused = chunk + (HUGE_PAGE - (uintptr_t)chunk % HUGE_PAGE);
    pool.left = CHUNK_BYTES;
#ifdef MADV_HUGEPAGE
    madvise(pool.unused, CHUNK_BYTES, MADV_HUGEPAGE);
#endif
    return true;
}

static void *pool_allocate(void *context, size_t size) {
    (void)context;
    size_t lines = lines_of(size);
    if (lines > MOST_LINES) return malloc(size);
    void *block = pool.freed[lines];
    if (block) {
        pool.freed[lines] = *(void **)block;
    } else if (pool.left >= lines * CACHE_LINE || add_chunk()) {
        block = pool.unused;
        pool.unused += lines * CACHE_LINE;
        pool.left -= lines * CACHE_LINE;
    }
    return block;
}

static void pool_release(void *context, void *block, size_t size) {
    (void)context;
    size_t lines = lines_of(size);
    if (lines > MOST_LINES) {
        free(block);
        return;
    }
    *(void **)block = pool.freed[lines];
    pool.freed[lines] = block;
}
