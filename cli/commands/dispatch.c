#include "cli/commands/dispatch.h"

#include "cli/terminal.h"

enum {
    NAME_COLUMN = 12
};

/* How many of `words` spell `name`, or zero if they do not. */
static int match_name(const char *name, int count, char **words)
{
    for (int used = 0; used < count; used++) {
        size_t length = strcspn(name, " |");
        if (strlen(words[used]) != length || strncmp(name, words[used], length) != 0) {
            return 0;
        }
        if (name[length] != ' ') {
            return used + 1;
        }
        name += length + 1;
    }
    return 0;
}

const struct command *command_find(int count, char **words, int *used)
{
    FOR_COMMANDS(command) {
        *used = match_name((*command)->name, count, words);
        for (const char *alias = (*command)->alias; alias && !*used; alias = strchr(alias, '|')) {
            alias += *alias == '|';
            *used = match_name(alias, count, words);
        }
        if (*used) {
            return *command;
        }
    }
    return NULL;
}

static int print_overview(void)
{
    puts("Usage: weaver COMMAND [OPTION...]\n\n"
         "Compile a Microsoft Fabric data project into a sealed plan, and run it.\n");
    FOR_COMMANDS(command) {
        const char *name = (*command)->name;
        if (strlen(name) >= NAME_COLUMN) {
            printf("  %s\n", name);
            name = "";
        }
        printf("  %-*s%s\n", NAME_COLUMN, name, (*command)->summary);
    }
    puts("\n'weaver COMMAND --help' gives a command's options.\n\nExample:\n  weaver plan -o "
         "plan.wvp && weaver exec plan.wvp");
    return EXIT_SUCCESS;
}

const char *command_closest(struct arena *arena, const char *word)
{
    struct texts names = {0};
    FOR_COMMANDS(command) {
        if (text_starts_with((*command)->name, TEXT_JOIN(arena, word, " "))) {
            return (*command)->name;
        }
        LIST_PUSH(arena, names, (*command)->name);
    }
    return text_closest(word, names);
}

static int refuse_command(struct arena *arena, const char *word)
{
    const char *closest = command_closest(arena, word);
    struct buffer text = {0};
    BUFFER_ADD(&text, "error: unknown command '", word, "'\n  ",
               closest ? "did you mean '" : "'weaver --help' lists the commands\n", closest,
               "'?\n");
    terminal_write(stderr, &text);
    return EXIT_USAGE;
}

int dispatch(int count, char **words)
{
    if (count > 1 && text_equal(words[0], "help")) {
        memmove((void *)words, (const void *)(words + 1), (size_t)(count - 1) * sizeof *words);
        words[count - 1] = "--help";
    }
    if (count < 1 || TEXT_IS_ONE_OF(words[0], "--help", "-h", "help")) {
        return print_overview();
    }
    if (text_equal(words[0], "--version")) {
        return puts("weaver " WEAVER_VERSION) < 0;
    }
    int used;
    const struct command *command = command_find(count, words, &used);
    struct arena *arena = arena_create();
    int status = command ? command_main(command, TEXT_JOIN(arena, "weaver ", command->name),
                                        count - used + 1, words + used - 1, NULL)
                               .status
                         : refuse_command(arena, words[0]);
    arena_destroy(arena);
    return status;
}
