/* encoding.h: bytes as the text that tokens and item definitions carry. */
#ifndef WEAVER_ENCODING_H
#define WEAVER_ENCODING_H

#include "support/arena.h"

char *base64_encode(struct arena *arena, const void *bytes, size_t length);
char *base64_url_encode(struct arena *arena, const void *bytes, size_t length);

#endif
