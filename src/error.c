#include "error.h"

#include <stdarg.h>
#include <stdio.h>

void error_write(struct error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

const char *sampling_status_text(sampling_status status)
{
    switch (status) {
    case SAMPLING_OK:
        return "no error";
    case SAMPLING_INVALID_ARGUMENT:
        return "a pointer, size, id or value is not valid";
    case SAMPLING_NAN_LOGIT:
        return "an allowed token has a NaN logit";
    case SAMPLING_NO_TOKEN_LEFT:
        return "no token is left: every one is masked, banned or -inf";
    case SAMPLING_OUT_OF_MEMORY:
        return "out of memory";
    case SAMPLING_UNSUPPORTED_ISA:
        return "the kernel set (see SAMPLING_ISA) is not scalar, avx2, avx512 or neon, or this "
               "machine lacks it";
    case SAMPLING_SHORT_BUFFER:
        return "an output buffer is too short";
    case SAMPLING_UNKNOWN_NAME:
        return "no setting or field has that name or number";
    case SAMPLING_LOCKED:
        return "the setting is locked at another value";
    case SAMPLING_BAD_VOCAB_SIZE:
        return "the vocabulary size must be from 1 to 16777216";
    case SAMPLING_DAMAGED_STATE:
        return "the saved state is truncated, altered or of another kind";
    case SAMPLING_NEWER_STATE:
        return "the saved state comes from a later release of libsampling";
    case SAMPLING_NO_ENTROPY:
        return "the operating system gave no random seed";
    case SAMPLING_WRONG_KIND:
        return "the setting holds another kind of value";
    case SAMPLING_BAD_STRUCT:
        return "a struct's size is not set, or it uses a field from a later release";
    }
    return "unknown status";
}
