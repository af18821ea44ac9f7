/* Scalar exp, log and pow. These SLEEF variants use no FMA and no dispatch, so unlike the C
 * library's they give the same bits everywhere. */
#ifndef SAMPLING_MATHS_H
#define SAMPLING_MATHS_H

#include <sleef.h>

#define LN_2 0.6931471805599453
#define LOG2_E 1.4426950408889634

static inline double portable_exp(double x)
{
    return Sleef_expd1_u10purec(x);
}

static inline double portable_log(double x)
{
    return Sleef_logd1_u10purec(x);
}

static inline double portable_pow(double x, double y)
{
    return Sleef_powd1_u10purec(x, y);
}

#endif
