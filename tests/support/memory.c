#include "support/testing.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_SLACK 64

struct resource {
    enum {
        HEAP,
        PAGES,
        SAMPLER,
        WORKSPACE
    } kind;
    void *pointer;
    size_t n_mapped, start, size; /* of PAGES: all the bytes, and those in use */
};

static struct resource *resources;
static size_t n_resources, resource_capacity;

static void *own(struct resource resource)
{
    assert_non_null(resource.pointer);
    if (n_resources == resource_capacity) {
        resource_capacity = 2 * resource_capacity + 64;
        resources = realloc(resources, resource_capacity * sizeof *resources);
        assert_non_null(resources);
    }
    resources[n_resources++] = resource;
    return resource.pointer;
}

void *allocate(size_t size)
{
    return own((struct resource){.kind = HEAP, .pointer = calloc(MAX(size, 1), 1)});
}

void *duplicate(const void *bytes, size_t size)
{
    return size ? memcpy(allocate(size), bytes, size) : allocate(0);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *guarded(struct rng *rng, size_t size, size_t alignment)
{
    size_t page = page_size();
    size_t n_usable = (size + MAX_SLACK + page - 1) / page * page;
    size_t n_mapped = n_usable + 2 * page;
    unsigned char *pages = mmap(NULL, n_mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    assert_int_equal(mprotect(pages + page, n_usable, PROT_READ | PROT_WRITE), 0);
    memset(pages + page, 0xff, n_usable);

    size_t slack = rng_one_in(rng, 2) ? 0 : rng_below(rng, MAX_SLACK) / alignment * alignment;
    size_t start = page + (rng_one_in(rng, 3) ? slack : n_usable - size - slack);
    own((struct resource){PAGES, pages, n_mapped, start, size});
    return pages + start;
}

const void *guarded_copy(struct rng *rng, const void *bytes, size_t size, size_t alignment)
{
    void *copy = memcpy(guarded(rng, size, alignment), bytes, size);
    const struct resource *pages = &resources[n_resources - 1];
    size_t page = page_size();
    assert_int_equal(mprotect((char *)pages->pointer + page, pages->n_mapped - 2 * page, PROT_READ),
                     0);
    return copy;
}

static void release_pages(const struct resource *pages)
{
    const unsigned char *bytes = pages->pointer;
    size_t page = page_size(), end = pages->start + pages->size;
    unsigned char slack = 0xff;
    for (size_t i = MAX(page, pages->start - MAX_SLACK); i < pages->start; i++)
        slack &= bytes[i];
    for (size_t i = end; i < MIN(pages->n_mapped - page, end + MAX_SLACK); i++)
        slack &= bytes[i];
    munmap(pages->pointer, pages->n_mapped);
    CHECK(slack == 0xff, "a byte next to a buffer of %zu bytes was written", pages->size);
}

sampling_sampler *owned_sampler(sampling_sampler *sampler)
{
    return own((struct resource){.kind = SAMPLER, .pointer = sampler});
}

sampling_workspace *new_workspace(size_t capacity)
{
    sampling_workspace *work;
    assert_ok(sampling_workspace_create(capacity, &work));
    return own((struct resource){.kind = WORKSPACE, .pointer = work});
}

sampling_workspace *shared_workspace(void)
{
    static sampling_workspace *work;
    if (!work)
        assert_ok(sampling_workspace_create(SHARED_CAPACITY, &work));
    return work;
}

size_t release_mark(void)
{
    return n_resources;
}

void release_to(size_t mark)
{
    while (n_resources > mark) {
        const struct resource *resource = &resources[--n_resources];
        switch (resource->kind) {
        case HEAP:
            free(resource->pointer);
            break;
        case PAGES:
            release_pages(resource);
            break;
        case SAMPLER:
            sampling_sampler_destroy(resource->pointer);
            break;
        case WORKSPACE:
            sampling_workspace_destroy(resource->pointer);
            break;
        }
    }
}
