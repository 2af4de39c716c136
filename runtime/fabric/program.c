/* Runs another program that knows a secret. Its streams are files in memory alone. */
#include "runtime/fabric/credential.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *read_back(struct arena *arena, int descriptor)
{
    char *text = arena_allocate(arena, LARGEST_ANSWER + 1);
    bool is_read = pread(descriptor, text, LARGEST_ANSWER, 0) >= 0;
    close(descriptor);
    return is_read ? text : "";
}

int run_program(struct arena *arena, const char *const *words, const char *input,
                const char **output, const char **errors)
{
    int streams[] = {memfd_create("input", MFD_CLOEXEC), memfd_create("output", MFD_CLOEXEC),
                     memfd_create("errors", MFD_CLOEXEC)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    }
    pid_t child;
    int status = 0;
    bool started =
        pwrite(streams[STDIN_FILENO], input, strlen(input), 0) >= 0 &&
        posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0;
    while (started && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    posix_spawn_file_actions_destroy(&actions);
    close(streams[STDIN_FILENO]);
    *output = read_back(arena, streams[STDOUT_FILENO]);
    *errors = read_back(arena, streams[STDERR_FILENO]);
    if (!started) {
        return -1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
