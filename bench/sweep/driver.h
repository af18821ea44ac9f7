/* The sweep for a driver in another language, which times its own calls:
 *
 *     sweep_start(arguments);
 *     while (sweep_next_line())
 *         if (sweep_start_turn("go", 0))
 *             while (sweep_next_round())
 *                 sweep_record(microseconds, n_tokens);
 *
 * The CSV is printed after the last line. An error ends the process. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* sampling_sweep's arguments, one a line. */
void sweep_start(const char *arguments);
int sweep_next_line(void);
int sweep_start_turn(const char *who, int is_peer);
int sweep_next_round(void);
void sweep_record(double microseconds, size_t n_tokens);

/* What to run, by the names in driver.cpp. An array is borrowed until the next line, or the next
 * round if it changes with the row. *size is in bytes. */
double sweep_number(const char *name);
const void *sweep_array(const char *name, size_t *size);

#ifdef __cplusplus
}
#endif
