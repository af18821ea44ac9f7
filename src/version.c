#include "internal.h"

#define QUOTED(number) #number
#define VERSION_TEXT(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)

const char *sampling_version(void)
{
    return VERSION_TEXT(SAMPLING_VERSION_MAJOR, SAMPLING_VERSION_MINOR, SAMPLING_VERSION_PATCH);
}
