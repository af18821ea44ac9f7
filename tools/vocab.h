/* Vocabulary files: the text of each token, one JSON string a line. */
#ifndef SAMPLING_TOOLS_VOCAB_H
#define SAMPLING_TOOLS_VOCAB_H

#include "text.h"

/* Fails unless the file has exactly n_vocab tokens. */
struct text *vocab_load(const char *path, size_t n_vocab);

#endif
