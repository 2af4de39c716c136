/* The ways to sign in that ask a person. They ask once: other scopes and renewals use the refresh
 * token. Between commands it is kept in the desktop's encrypted keyring, or not at all. */
#include "runtime/fabric/credential.h"
#include "support/buffer.h"
#include "support/clock.h"
#include "support/hash.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <spawn.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

/* The public client that Microsoft's identity libraries use by default. */
#define DEVELOPER_CLIENT "04b07795-8ddb-461a-bbee-02f9e1bf7b46"
#define REMEDY "sign in again, or run 'az login'"

enum {
    BROWSER_SECONDS = 300,
    POLL_MILLISECONDS = 100,
    LONGEST_REQUEST = 16384
};

static const char *client_id(void)
{
    return setting("WEAVER_PUBLIC_CLIENT_ID") ? setting("WEAVER_PUBLIC_CLIENT_ID")
                                              : DEVELOPER_CLIENT;
}

static const char *lasting_scope(const struct grant *grant)
{
    return TEXT_JOIN(grant->arena, grant->scope, " offline_access");
}

/* Looks the refresh token up, or with `token` stores it. The entry names where it may be sent. */
static const char *ask_keyring(struct arena *arena, const char *token)
{
    const char *output, *errors;
    const char *words[] = {"secret-tool",
                           token ? "store" : "lookup",
                           "service",
                           "weaver",
                           "authority",
                           entra_url(arena, "token"),
                           "client",
                           client_id(),
                           token ? "--label=Weaver's sign-in to Fabric" : NULL,
                           NULL};
    bool is_done = run_program(arena, words, token ? token : "", &output, &errors) == 0;
    return is_done && *output ? text_trim(arena, output) : NULL;
}

static enum grant_outcome redeem(struct grant *grant, const char *fields, const char *secret)
{
    const char *form =
        TEXT_JOIN(grant->arena, fields, "&",
                  HTTP_FORM(grant->arena, "client_id", client_id(), "scope", lasting_scope(grant)));
    enum grant_outcome outcome =
        grant_accept(grant, entra_post(grant, "token", form, secret), REMEDY);
    if (outcome == GRANT_GIVEN && grant->refresh_token) {
        ask_keyring(grant->arena, grant->refresh_token);
    }
    return outcome;
}

/* Unlocking a keyring may ask the person too. */
static bool refresh(struct grant *grant)
{
    if (!grant->refresh_token && host_may_interact(grant->host)) {
        grant->refresh_token = ask_keyring(grant->arena, NULL);
    }
    return grant->refresh_token && redeem(grant,
                                          HTTP_FORM(grant->arena, "grant_type", "refresh_token",
                                                    "refresh_token", grant->refresh_token),
                                          grant->refresh_token) == GRANT_GIVEN;
}

/* Sets the grant's reason if nobody may be asked. */
static bool may_ask(struct grant *grant)
{
    bool is_allowed = host_may_interact(grant->host);
    grant_fail(grant, GRANT_ABSENT, "run 'az login', or use a service principal", "%s",
               is_allowed ? "there is no terminal to ask at" : "this command is non-interactive");
    return is_allowed && (grant->is_chosen || isatty(STDIN_FILENO));
}

static void tell(const char *text)
{
    struct buffer shown = {0};
    buffer_add_printable(&shown, text, strlen(text));
    fprintf(stderr, "%s\n", shown.data ? shown.data : "");
    buffer_release(&shown);
}

static enum grant_outcome await_device(struct grant *grant, const json_t *offer, const char *code)
{
    const char *fields =
        HTTP_FORM(grant->arena, "grant_type", "urn:ietf:params:oauth:grant-type:device_code",
                  "device_code", code);
    int64_t interval = MIN(MAX(json_integer_value(json_object_get(offer, "interval")), 1), 60);
    int64_t left = json_integer_value(json_object_get(offer, "expires_in"));
    for (; left > 0 && host_wait(grant->host, interval * SECOND); left -= interval) {
        enum grant_outcome outcome = redeem(grant, fields, code);
        if (outcome == GRANT_GIVEN ||
            !TEXT_IS_ONE_OF(grant->entra_error, "authorization_pending", "slow_down")) {
            return outcome;
        }
        interval += text_equal(grant->entra_error, "slow_down") ? 5 : 0;
    }
    return grant_fail(grant, GRANT_REFUSED, REMEDY, "the code was not entered");
}

enum grant_outcome sign_in_with_device_code(struct grant *grant)
{
    if (refresh(grant)) {
        return GRANT_GIVEN;
    }
    if (!may_ask(grant)) {
        return GRANT_ABSENT;
    }
    json_t *offer = entra_post(
        grant, "devicecode",
        HTTP_FORM(grant->arena, "client_id", client_id(), "scope", lasting_scope(grant)), NULL);
    const char *message, *code;
    if (json_unpack(offer, "{ss ss}", "message", &message, "device_code", &code) != 0) {
        return grant_accept(grant, offer, REMEDY);
    }
    tell(message);
    enum grant_outcome outcome = await_device(grant, offer, code);
    json_decref(offer);
    return outcome;
}

/* A socket on the loopback interface for the browser to come back to, or -1. */
static int open_listener(int *port)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 8) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        close(listener);
        return -1;
    }
    *port = ntohs(address.sin_port);
    return listener;
}

/* The process, or zero. Its output is dropped, as ours may be JSON. */
static pid_t open_browser(const char *url)
{
    const char *words[] = {setting("BROWSER") ? setting("BROWSER") : "xdg-open", url, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    }
    pid_t child;
    int failure = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure ? 0 : child;
}

/* The decoded value of a query's field, or NULL. */
static const char *field_of(struct arena *arena, const char *query, const char *name)
{
    struct texts fields = texts_split(arena, query, '&');
    FOR_EACH(field, fields) {
        if (text_starts_with(*field, TEXT_JOIN(arena, name, "="))) {
            const char *spaced = texts_join(arena, texts_split(arena, *field, '+'), " ");
            char *decoded = curl_easy_unescape(NULL, spaced + strlen(name) + 1, 0, NULL);
            const char *value = token_redact(arena, decoded, NULL);
            curl_free(decoded);
            return value;
        }
    }
    return NULL;
}

/* Answers one visitor, and returns its query if it carries our state. */
static const char *receive(struct arena *arena, int listener, const char *state)
{
    int visitor = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    setsockopt(visitor, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){2}, sizeof(struct timeval));
    char *request = arena_allocate(arena, LONGEST_REQUEST + 1);
    for (ssize_t length = 0, got = 1; got > 0 && !strstr(request, "\r\n\r\n"); length += got) {
        got = read(visitor, request + length, (size_t)(LONGEST_REQUEST - length));
    }
    const char *query = text_starts_with(request, "GET /?")
                            ? text_slice(arena, request + 6, strcspn(request + 6, " \r\n"))
                            : "";
    bool is_ours = text_equal(field_of(arena, query, "state"), state);
    const char *answer = is_ours ? "HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n"
                                   "Weaver has the answer. You can close this page.\n"
                                 : "HTTP/1.0 404 Not Found\r\n\r\n";
    send(visitor, answer, strlen(answer), MSG_NOSIGNAL);
    close(visitor);
    return is_ours ? query : NULL;
}

static enum grant_outcome await_browser(struct grant *grant, int listener, pid_t browser,
                                        const char *state, const char **code)
{
    const char *query = NULL;
    for (time_t deadline = time(NULL) + BROWSER_SECONDS; !query;) {
        int status = 0;
        if (!browser || (waitpid(browser, &status, WNOHANG) == browser && status)) {
            return grant_fail(grant, GRANT_ABSENT, "set BROWSER", "none could be opened");
        }
        if (time(NULL) > deadline || host_is_cancelled(grant->host)) {
            return grant_fail(grant, GRANT_REFUSED, REMEDY, "the sign-in was not completed");
        }
        if (poll(&(struct pollfd){listener, POLLIN}, 1, POLL_MILLISECONDS) > 0) {
            query = receive(grant->arena, listener, state);
        }
    }
    const char *refusal = field_of(grant->arena, query, "error_description");
    *code = field_of(grant->arena, query, "code");
    return *code ? GRANT_GIVEN
                 : grant_fail(grant, GRANT_REFUSED, REMEDY, "%s", refusal ? refusal : "declined");
}

enum grant_outcome sign_in_with_browser(struct grant *grant)
{
    struct arena *arena = grant->arena;
    if (refresh(grant)) {
        return GRANT_GIVEN;
    }
    if (!may_ask(grant)) {
        return GRANT_ABSENT;
    }
    int port = 0;
    bool has_screen = setting("BROWSER") || setting("DISPLAY") || setting("WAYLAND_DISPLAY");
    int listener = has_screen ? open_listener(&port) : -1;
    if (listener < 0) {
        return grant_fail(grant, GRANT_ABSENT, "set BROWSER", "none could be opened");
    }
    const char *state = hash_random(arena), *code = NULL,
               *verifier = TEXT_JOIN(arena, hash_random(arena), hash_random(arena)),
               *redirect = text_format(arena, "http://localhost:%d", port);
    unsigned char challenge[HASH_SIZE];
    hash_bytes(verifier, strlen(verifier), challenge);
    const char *query = HTTP_FORM(
        arena, "client_id", client_id(), "response_type", "code", "redirect_uri", redirect, "scope",
        lasting_scope(grant), "state", state, "prompt", "select_account", "code_challenge",
        base64_url_encode(arena, challenge, sizeof challenge), "code_challenge_method", "S256");
    tell("Opening a browser to sign in to Fabric.");
    pid_t browser = open_browser(TEXT_JOIN(arena, entra_url(arena, "authorize"), "?", query));
    enum grant_outcome outcome = await_browser(grant, listener, browser, state, &code);
    close(listener);
    return outcome != GRANT_GIVEN
               ? outcome
               : redeem(grant,
                        HTTP_FORM(arena, "grant_type", "authorization_code", "code", code,
                                  "redirect_uri", redirect, "code_verifier", verifier),
                        code);
}
