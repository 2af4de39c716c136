#include "runtime/fabric/encoding.h"

#include "support/text.h"

#include <openssl/evp.h>

char *base64_encode(struct arena *arena, const void *bytes, size_t length)
{
    char *text = arena_allocate(arena, length / 3 * 4 + 5);
    EVP_EncodeBlock((unsigned char *)text, bytes, (int)length);
    return text;
}

char *base64_url_encode(struct arena *arena, const void *bytes, size_t length)
{
    char *text = base64_encode(arena, bytes, length);
    text[strcspn(text, "=")] = '\0';
    for (char *cursor = text; (cursor = strpbrk(cursor, "+/"));) {
        *cursor = *cursor == '+' ? '-' : '_';
    }
    return text;
}

char *base64_decode(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    char *decoded = arena_allocate(arena, length + 1);
    EVP_DecodeBlock((unsigned char *)decoded, (const unsigned char *)text, (int)length);
    return decoded;
}

char *base64_url_decode(struct arena *arena, const char *text)
{
    char *padded = TEXT_JOIN(arena, text, "===");
    padded[strlen(padded) / 4 * 4] = '\0';
    for (char *cursor = padded; (cursor = strpbrk(cursor, "-_"));) {
        *cursor = *cursor == '-' ? '+' : '/';
    }
    return base64_decode(arena, padded);
}
