/* The choice of kernel set. */
#ifndef SAMPLING_DISPATCH_H
#define SAMPLING_DISPATCH_H

#include "kernels/kernels.h"

/* NULL if this build or machine lacks the set. */
INTERNAL const struct kernels *kernels_for(sampling_isa isa);

/* The set that SAMPLING_ISA names, else the fastest. NULL if the one named cannot run. */
INTERNAL const struct kernels *kernels_by_default(void);

#endif
