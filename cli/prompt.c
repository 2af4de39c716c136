#include "cli/prompt.h"

#include "cli/terminal.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

bool prompt_is_possible(const struct request *request)
{
    return !request->non_interactive && !request->json && isatty(STDIN_FILENO) &&
           isatty(STDERR_FILENO);
}

/* Unlike read, poll is not restarted after a signal. Returns EOF for that too. */
static int read_byte(void)
{
    unsigned char byte;
    struct pollfd input = {STDIN_FILENO, POLLIN};
    return poll(&input, 1, -1) > 0 && read(STDIN_FILENO, &byte, 1) == 1 ? byte : EOF;
}

const char *prompt_line(struct arena *arena, const char *question)
{
    struct buffer text = {0};
    int byte;
    buffer_add(&text, question);
    terminal_write(stderr, &text);
    while ((byte = read_byte()) != EOF && byte != '\n') {
        buffer_repeat(&text, (char)byte, byte != '\0');
    }
    fputs(byte == EOF || !isatty(STDIN_FILENO) ? "\n" : "", stderr);
    const char *answer = text_trim(arena, buffer_finish(&text, arena));
    return byte == EOF ? NULL : answer;
}

bool prompt_yes_or_no(const char *question)
{
    struct arena *arena = arena_create();
    /* What was typed before the question appeared is no answer to it. */
    tcflush(STDIN_FILENO, TCIFLUSH);
    const char *answer = prompt_line(arena, TEXT_JOIN(arena, question, " [y/N] "));
    bool agreed = answer && TEXT_IS_ONE_OF(text_fold(arena, answer), "y", "yes");
    arena_destroy(arena);
    return agreed;
}

bool prompt_retry(void)
{
    enum {
        CONTROL_C = 3,
        CONTROL_D = 4,
        ESCAPE = 27
    };
    struct termios saved, raw;
    if (tcgetattr(STDIN_FILENO, &saved) != 0) {
        return false;
    }
    raw = saved;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &raw);
    fputs("Press Enter to retry, or Esc to leave. ", stderr);
    int key = 0;
    while (key != '\n' && key != ESCAPE && key != CONTROL_C && key != CONTROL_D && key != EOF) {
        key = read_byte();
    }
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &saved);
    fputc('\n', stderr);
    return key == '\n';
}
