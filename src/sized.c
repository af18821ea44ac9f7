#include "sized.h"

/* No struct will grow this far, so a larger size was never set. */
enum {
    LARGEST_STRUCT = 4096
};

sampling_status check_sized(const void *given, size_t known, const char *name, struct error *error)
{
    if (!given)
        return REFUSE(error, "the %s is NULL", name);
    size_t size = *(const size_t *)given;
    if (size < known || size > LARGEST_STRUCT)
        return FAIL(error, SAMPLING_BAD_STRUCT, "the size in a %s must be its sizeof, %zu, not %zu",
                    name, known, size);
    for (size_t i = known; i < size; i++)
        if (((const unsigned char *)given)[i])
            return FAIL(error, SAMPLING_BAD_STRUCT, "the %s uses a field from a later release",
                        name);
    return SAMPLING_OK;
}
