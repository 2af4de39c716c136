#include "support/clock.h"

#include "support/text.h"

#include <ctype.h>
#include <time.h>

int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec / 1000;
}

char *clock_text(struct arena *arena, int64_t instant)
{
    int64_t fraction = (instant % SECOND + SECOND) % SECOND;
    time_t seconds = (time_t)((instant - fraction) / SECOND);
    struct tm parts;
    gmtime_r(&seconds, &parts);
    return text_format(arena, "%04d-%02d-%02dT%02d:%02d:%02d.%06d", parts.tm_year + 1900,
                       parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                       (int)fraction);
}

char *clock_moment(struct arena *arena, int64_t instant)
{
    return instant ? TEXT_JOIN(arena, clock_text(arena, instant), "+00:00") : NULL;
}

bool clock_parse(const char *text, int64_t *instant, bool *zoned)
{
    struct tm parts = {0};
    text = strptime(text, "%Y-%m-%d", &parts);
    text = text && (*text == 'T' || *text == ' ') ? strptime(text + 1, "%H:%M", &parts) : NULL;
    if (text && *text == ':') {
        text = strptime(text + 1, "%S", &parts);
    }
    if (!text) {
        return false;
    }
    int64_t fraction = 0;
    if (*text == '.') {
        for (int weight = SECOND / 10; isdigit((unsigned char)*++text); weight /= 10) {
            fraction += (*text - '0') * weight;
        }
    }
    if (zoned) {
        *zoned = *text != '\0';
    }
    if (*text) {
        text = strptime(text, "%z", &parts);
    }
    long offset = parts.tm_gmtoff;
    int day = parts.tm_mday;
    *instant = ((int64_t)timegm(&parts) - offset) * SECOND + fraction;
    return text && *text == '\0' && parts.tm_mday == day;
}

void clock_sleep(int64_t microseconds)
{
    nanosleep(&(struct timespec){microseconds / SECOND, microseconds % SECOND * 1000}, NULL);
}
