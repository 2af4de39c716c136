/* Decides which statements the grammar describes, and swallows the others whole. */
#include "frontend/tsql_context.h"

#define CONSTRAINT_WORDS "constraint primary unique foreign references check index"

static size_t closing_distance(const struct context *context, size_t distance)
{
    const struct tsql_token *closing = &context->parser->tokens[context->token[distance].partner];
    return closing > &context->token[distance] ? (size_t)(closing - context->token) : distance;
}

int drop_through_parentheses(struct context *context, size_t distance)
{
    size_t closing = closing_distance(context, distance);
    return closing > distance ? swallow(context, closing + 1, DROPPED) : T_STRAY;
}

size_t step_over(const struct context *context, size_t distance)
{
    return IS_KIND(context->token[distance].kind, '(', T_QUERY_OPENING)
               ? closing_distance(context, distance) + 1
               : distance + 1;
}

bool is_separator(const struct context *context, size_t distance)
{
    const struct tsql_token *token = &context->token[distance];
    if (token->kind != T_CONTEXTUAL || !word_at(context, distance, "go") ||
        IS_KIND(distance ? token[-1].kind : context->previous.kind, T_AS, ',', T_SELECT)) {
        return false;
    }
    const char *text = context->parser->file->text;
    const char *before = text + token->range.start, *after = text + token->range.end;
    while (before > text && (before[-1] == ' ' || before[-1] == '\t')) {
        before--;
    }
    after += strspn(after, " \t0123456789;");
    return (before == text || before[-1] == '\n') &&
           (*after == '\n' || *after == '\0' || text_starts_with(after, "--"));
}

bool ends_statement(const struct context *context, size_t distance)
{
    const struct tsql_token *token = &context->token[distance];
    return token->kind == TSQL_EOF || is_separator(context, distance) ||
           IS_KIND(token->kind, ';', T_SELECT, T_INSERT, T_UPDATE, T_DELETE, T_MERGE, T_DECLARE,
                   T_SET, T_IF, T_WHILE, T_BEGIN, T_END, T_ELSE, T_EXECUTE, T_CREATE, T_DROP,
                   T_TRUNCATE, T_PRINT, T_RAISERROR, T_RETURN, T_BREAK, T_CONTINUE, T_COMMIT,
                   T_ROLLBACK, T_OPAQUE) ||
           (word_at(context, distance, "copy") && token[1].kind == T_INTO);
}

/* Whether a word that could start a statement belongs to the one under way. */
static bool continues_statement(const struct context *context, size_t distance)
{
    const struct tsql_token *token = &context->token[distance];
    return word_at(context, distance + 1, "column constraint member filter block masked") ||
           (IS_KIND(token->kind, T_INSERT, T_UPDATE, T_DELETE) &&
            word_at(context, distance - 1, "after before")) ||
           (token->kind == T_IF && token[1].kind == T_EXISTS &&
            !IS_KIND(token[2].kind, '(', T_QUERY_OPENING)) ||
           (IS_KIND(token->kind, T_DELETE, T_UPDATE) && token[-1].kind == T_ON &&
            word_at(context, distance + 1, "cascade no set")) ||
           (token->kind == T_SET &&
            (IS_KIND(token[1].kind, T_NULL, T_DEFAULT, '(') || word_at(context, 1, "database")));
}

static size_t statement_length(const struct context *context)
{
    bool lists_rights = word_at(context, 0, "grant deny revoke");
    size_t length = 1;
    for (; !IS_KIND(context->token[length].kind, ';') && context->token[length].kind != TSQL_EOF;
         length = step_over(context, length)) {
        lists_rights &= !word_at(context, length, "to from");
        if (!lists_rights && ends_statement(context, length) &&
            !continues_statement(context, length)) {
            break;
        }
    }
    return length;
}

static int swallow_statement(struct context *context, int kind)
{
    return swallow(context, statement_length(context), kind);
}

/* The body of a function or trigger runs to the end of its batch. */
static int swallow_batch(struct context *context)
{
    size_t length = 1;
    while (context->token[length].kind != TSQL_EOF && !is_separator(context, length)) {
        length++;
    }
    return swallow(context, length, T_OPAQUE);
}

/* CREATE, ALTER or CREATE OR ALTER, of something whose kind stands at `distance`. */
static int define(struct context *context, size_t distance)
{
    bool creates = context->token->kind == T_CREATE;
    if (word_at(context, distance, "view")) {
        return swallow(context, distance + 1, T_VIEW);
    }
    if (word_at(context, distance, "proc procedure")) {
        return swallow(context, distance,
                       creates && distance == 1 ? T_CREATE_PLAIN : T_CREATE_OR_ALTER);
    }
    if (word_at(context, distance, "function trigger")) {
        return swallow_batch(context);
    }
    if (creates && word_at(context, 1, "schema")) {
        return swallow(context, 2, T_CREATE_SCHEMA);
    }
    bool is_inert =
        word_at(context, 1, "statistics index unique clustered nonclustered columnstore");
    return swallow_statement(context, is_inert ? T_INERT : T_OPAQUE);
}

static int alter_table(struct context *context)
{
    size_t verb = 3, length = statement_length(context);
    while (verb + 2 < length && context->token[verb].kind == '.') {
        verb += 2;
    }
    if (word_at(context, verb + 1, CONSTRAINT_WORDS " nocheck")) {
        return swallow(context, length, T_INERT);
    }
    bool is_plain = word_at(context, verb, "add") || word_at(context, verb + 1, "column");
    for (size_t distance = verb + 2; distance < length; distance++) {
        is_plain &= !word_at(context, distance, CONSTRAINT_WORDS " masked with column");
    }
    context->in_alteration = is_plain;
    return is_plain ? swallow(context, 2, T_ALTER_TABLE) : swallow(context, length, T_OPAQUE);
}

static int opaque_word(struct context *context)
{
    if (!word_at(context, 0, "alter")) {
        bool is_inert = word_at(context, 0, "grant deny revoke checkpoint") ||
                        word_at(context, 1, "checkident");
        return swallow_statement(context, is_inert ? T_INERT : T_OPAQUE);
    }
    return context->token[1].kind == T_TABLE ? alter_table(context) : define(context, 1);
}

static int drop_word(struct context *context)
{
    if (word_at(context, 1, "view proc procedure schema")) {
        return swallow(context, 2, T_DROP_OTHER);
    }
    return context->token[1].kind == T_TABLE
               ? T_DROP
               : swallow_statement(context,
                                   word_at(context, 1, "statistics index") ? T_INERT : T_OPAQUE);
}

/* From DECLARE or SET to the cursor's query. */
static int cursor_head(struct context *context)
{
    size_t length = 2;
    while (context->token[length].kind != T_FOR && !ends_statement(context, length)) {
        length++;
    }
    context->has_cursor = true;
    return swallow(context, length + (context->token[length].kind == T_FOR), T_CURSOR);
}

/* Words that are names elsewhere. */
static int reserved_word(struct context *context)
{
    if (context->has_cursor && word_at(context, 0, "open close") &&
        IS_KIND(context->token[1].kind, T_NAME, T_VARIABLE)) {
        return swallow(context, 2 + word_at(context, 1, "global"), T_OPAQUE);
    }
    return word_at(context, 0, "save") && word_at(context, 1, "tran transaction")
               ? swallow_statement(context, T_OPAQUE)
               : UNDECIDED;
}

int decide_statement(struct context *context)
{
    const struct tsql_token *token = context->token;
    if (context->in_alteration && word_at(context, 0, "add drop alter")) {
        context->in_alteration = false;
        return token->kind == T_OPAQUE ? swallow(context, 2, T_ALTER_TABLE)
               : token->kind == T_DROP ? T_DROP
                                       : T_NAME;
    }
    switch (token->kind) {
    case T_NAME:
        if (word_at(context, 1, "of") && word_at(context, 0, "clone")) {
            return swallow(context, 2, T_CLONE_OF);
        }
        return token[1].kind == ':' ? swallow(context, 2, T_OPAQUE) : UNDECIDED;
    case T_RESERVED:
        return reserved_word(context);
    case T_CREATE:
        return token[1].kind == T_TABLE ? T_CREATE : define(context, token[1].kind == T_OR ? 3 : 1);
    case T_OPAQUE:
        return opaque_word(context);
    case T_DROP:
        return drop_word(context);
    case T_DECLARE:
        return token[1].kind != T_VARIABLE && word_at(context, 2, "cursor insensitive scroll")
                   ? cursor_head(context)
                   : T_DECLARE;
    case T_SET:
        return token[2].kind == '=' && word_at(context, 3, "cursor") ? cursor_head(context)
                                                                     : UNDECIDED;
    case T_CURRENT:
        /* WHERE CURRENT OF is a test that only an engine knows. */
        return word_at(context, 1, "of") && token[2].kind != TSQL_EOF
                   ? swallow(context, 3, T_NILADIC)
                   : UNDECIDED;
    case T_BULK:
        return token[1].kind == T_INSERT ? swallow(context, 2, T_COPY_INTO) : UNDECIDED;
    case T_UPDATE:
        return word_at(context, 1, "statistics") ? swallow_statement(context, T_INERT) : UNDECIDED;
    case T_EXECUTE:
        return token[1].kind == T_AS ? swallow_statement(context, T_OPAQUE) : UNDECIDED;
    case T_FETCH:
        return tsql_is_word(context->parser, context->previous.range, "row rows")
                   ? UNDECIDED
                   : swallow_statement(context, T_OPAQUE);
    default:
        return UNDECIDED;
    }
}

static bool ends_constraint(const struct context *context, size_t distance)
{
    const struct tsql_token *token = &context->token[distance];
    return token->kind == TSQL_EOF || IS_KIND(token->kind, ',', ')', T_IDENTITY, T_COLLATE) ||
           (token->kind == T_NOT && token[1].kind == T_NULL) ||
           (IS_KIND(token->kind, T_NULL, T_DEFAULT) && token[-1].kind != T_SET);
}

/* Where the table's files go, as scripts from SQL Server say after its columns. */
static int decide_table_ending(struct context *context)
{
    const struct tsql_token *token = context->token;
    if (context->previous.kind == ')' && word_at(context, 0, "on textimage_on") &&
        token[1].kind != TSQL_EOF) {
        return swallow(context, 2, DROPPED);
    }
    context->in_creation = token->kind != T_AS && !ends_statement(context, 0) &&
                           !(token->kind == T_WITH && token[1].kind != '(');
    return UNDECIDED;
}

int decide_table_element(struct context *context)
{
    const struct tsql_token *token = context->token;
    if (token->kind == T_TABLE && IS_KIND(context->previous.kind, T_CREATE, T_VARIABLE, T_AS)) {
        context->in_creation = true;
        context->is_temporary = context->previous.kind != T_CREATE ||
                                context->parser->file->text[token[1].range.start] == '#';
    }
    if (!context->in_creation || context->depth > 1) {
        return UNDECIDED;
    }
    if (context->depth == 0) {
        return decide_table_ending(context);
    }
    bool is_first = IS_KIND(context->previous.kind, '(', ',');
    if (!word_at(context, 0, CONSTRAINT_WORDS) &&
        !(token->kind == T_NOT && token[1].kind != T_NULL) &&
        (is_first || !word_at(context, 0, "masked sparse rowguidcol persisted"))) {
        return UNDECIDED;
    }
    size_t length = 0;
    bool restricts = false;
    do {
        restricts |= word_at(context, length, "primary unique check");
        restricts &= !word_at(context, length, "enforced");
        length = step_over(context, length);
    } while (!ends_constraint(context, length));
    return swallow(context, length,
                   restricts && context->is_temporary ? T_ENFORCED_CONSTRAINT : DROPPED);
}
