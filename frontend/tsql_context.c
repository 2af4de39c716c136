/* T-SQL needs no semicolons and reserves few of its words, so one token of lookahead cannot parse
 * it. This pass looks further, and hands the grammar tokens that are unambiguous. */
#include "frontend/tsql_context.h"

static bool is_throw(const struct context *context)
{
    const struct tsql_token *token = context->token;
    if (IS_KIND(token[1].kind, T_INTEGER, T_VARIABLE)) {
        return token[2].kind == ',';
    }
    return IS_KIND(context->previous.kind, ';', T_BEGIN, T_BEGIN_CATCH, T_END, T_ELSE) ||
           (context->catch_depth && token[1].kind != T_FROM && ends_statement(context, 1) &&
            !IS_KIND(context->previous.kind, T_AS, ',', T_SELECT, '=', T_BY));
}

/* In SELECT a copy INTO t FROM u, the word is an alias. */
static bool is_copy(const struct context *context)
{
    size_t distance = 2;
    while (context->token[distance].kind != T_FROM && !ends_statement(context, distance)) {
        distance = step_over(context, distance);
    }
    return context->token[distance].kind == T_FROM
               ? IS_KIND(context->token[distance + 1].kind, T_STRING, T_VARIABLE)
               : context->previous.kind == ';';
}

static bool is_output(const struct context *context)
{
    return word_at(context, 1, "inserted deleted $action") ||
           (context->in_change && context->depth == 0 &&
            IS_KIND(context->token[1].kind, T_NAME, T_CONTEXTUAL, T_INTEGER, T_STRING, T_VARIABLE,
                    T_CASE, T_NULL, T_NILADIC, T_CONVERT) &&
            !IS_KIND(context->previous.kind, T_FROM, T_JOIN, T_INTO, T_MERGE, T_USING, T_AS) &&
            !word_at(context, 1, "using"));
}

/* The distance past a dotted name. */
static size_t skip_names(const struct context *context, size_t distance)
{
    while (context->token[distance].kind != TSQL_EOF && context->token[distance + 1].kind == '.') {
        distance += 2;
    }
    return distance + (context->token[distance].kind != TSQL_EOF);
}

static int statement_word(struct context *context)
{
    const struct tsql_token *token = context->token;
    if (word_at(context, 0, "copy") && token[1].kind == T_INTO && is_copy(context)) {
        return swallow(context, 2, T_COPY_INTO);
    }
    if (word_at(context, 0, "throw") && is_throw(context)) {
        return T_THROW;
    }
    if (is_separator(context, 0)) {
        return T_GO;
    }
    if (word_at(context, 0, "qualify") && !ends_statement(context, 1) &&
        IS_KIND(context->previous.kind, T_NAME, T_INTEGER, T_DECIMAL, T_STRING, T_VARIABLE, T_NULL,
                ')', T_END) &&
        IS_KIND(token[1].kind, T_NAME, T_CONTEXTUAL, T_NOT, T_INTEGER, T_CASE, '(')) {
        return T_QUALIFY;
    }
    if (word_at(context, 0, "output") && is_output(context)) {
        return T_OUTPUT;
    }
    if (word_at(context, 0, "using") && context->merge_awaits_source) {
        context->merge_awaits_source = false;
        return T_USING;
    }
    return T_NAME;
}

static int clause_word(struct context *context)
{
    const struct tsql_token *token = context->token;
    if (word_at(context, 1, "precision varying") &&
        word_at(context, 0, "double char character nchar binary")) {
        return swallow(context, 2, T_NAME);
    }
    if (word_at(context, 0, "rows range") && context->depth) {
        size_t bound = token[1].kind == T_BETWEEN ? 2 : 1;
        bool is_frame =
            token[bound].kind == T_CURRENT ||
            (token[bound].kind != TSQL_EOF && word_at(context, bound + 1, "preceding following"));
        return is_frame ? T_FRAME_UNIT : T_NAME;
    }
    if (word_at(context, 0, "returning") && context->depth &&
        IS_KIND(context->previous.kind, T_NAME, T_STRING, T_INTEGER, T_VARIABLE, T_NULL, T_ON_NULL,
                ')') &&
        IS_KIND(token[1].kind, T_NAME, T_CONTEXTUAL)) {
        return T_RETURNING;
    }
    if (word_at(context, 0, "next") && word_at(context, 1, "value") && token[2].kind == T_FOR) {
        return swallow(context, skip_names(context, 3), T_NILADIC);
    }
    return statement_word(context);
}

/* TABLESAMPLE [SYSTEM] (…) [REPEATABLE (…)] */
static int table_sample(struct context *context)
{
    size_t length = 1 + word_at(context, 1, "system");
    if (context->token[length].kind != '(') {
        return T_NAME;
    }
    length = step_over(context, length);
    bool repeats = word_at(context, length, "repeatable") && context->token[length + 1].kind == '(';
    return swallow(context, repeats ? step_over(context, length + 1) : length, T_SOME_ROWS);
}

static int reserved_word(struct context *context)
{
    if (word_at(context, 0, "national") && word_at(context, 1, "char character")) {
        return swallow(context, 2 + word_at(context, 2, "varying"), T_NAME);
    }
    return word_at(context, 0, "tablesample") ? table_sample(context) : T_NAME;
}

static int for_word(struct context *context)
{
    const struct tsql_token *token = context->token;
    if (context->has_cursor && token[1].kind == T_UPDATE) {
        size_t length = word_at(context, 2, "of") ? skip_names(context, 3) : 2;
        while (token[length].kind == ',') {
            length = skip_names(context, length + 1);
        }
        return swallow(context, length, DROPPED);
    }
    if (!word_at(context, 1, "system_time")) {
        return T_FOR;
    }
    /* ALL, AS OF a, CONTAINED IN (a, b), FROM a TO b, or BETWEEN a AND b. */
    size_t last = token[2].kind == T_ALL ? 2 : 4 + IS_KIND(token[2].kind, T_FROM, T_BETWEEN);
    return token[last].kind == TSQL_EOF ? T_FOR
                                        : swallow(context, step_over(context, last), T_SOME_ROWS);
}

static int contextual_word(struct context *context)
{
    int previous = context->previous.kind, next = context->token[1].kind;
    if (next == '(' && word_at(context, 0, "cast try_cast parse try_parse")) {
        return T_CAST;
    }
    if (next == '(' && word_at(context, 0, "rollup cube") && IS_KIND(previous, T_BY, ',', '(')) {
        return T_ROLLUP;
    }
    if (next == T_BY && word_at(context, 0, "partition")) {
        return swallow(context, 2, T_PARTITION_BY);
    }
    if (next == T_GROUP && word_at(context, 0, "within") && context->token[2].kind == '(') {
        return swallow(context, 2, T_WITHIN_GROUP);
    }
    if (next == T_JOIN && IS_KIND(previous, T_INNER, T_OUTER, T_LEFT, T_RIGHT, T_FULL)) {
        return DROPPED;
    }
    if (next == T_ON && word_at(context, 0, "absent") && context->token[2].kind == T_NULL) {
        return swallow(context, 3, T_ON_NULL);
    }
    if (IS_KIND(previous, T_CROSS, T_OUTER) && word_at(context, 0, "apply")) {
        return T_APPLY;
    }
    if (word_at(context, 0, "at") && word_at(context, 1, "time") && word_at(context, 2, "zone")) {
        return swallow(context, 3, T_AT_TIME_ZONE);
    }
    if (word_at(context, 0, "grouping") && word_at(context, 1, "sets")) {
        return swallow(context, 2, T_GROUPING_SETS);
    }
    if (word_at(context, 0, "window") && context->token[2].kind == T_AS &&
        context->token[3].kind == '(') {
        return T_WINDOW;
    }
    if (word_at(context, 0, "ignore respect") && word_at(context, 1, "nulls")) {
        return swallow(context, 2, T_NULL_TREATMENT);
    }
    if (word_at(context, 0, "leading trailing both") && previous == '(' &&
        tsql_is_word(context->parser, context->before_previous.range, "trim") &&
        !IS_KIND(next, ')', '.', '+')) {
        return T_TRIM_SIDE;
    }
    return clause_word(context);
}

static bool hint_at(const struct context *context, size_t distance)
{
    return word_at(context, distance,
                   "nolock readuncommitted readcommitted readcommittedlock readpast repeatableread "
                   "serializable snapshot holdlock rowlock paglock tablock tablockx updlock xlock "
                   "nowait noexpand forceseek forcescan index keepidentity keepdefaults "
                   "ignore_constraints ignore_triggers distributed_agg") &&
           (IS_KIND(context->token[distance + 1].kind, ',', ')', '(', '=') ||
            word_at(context, distance + 1, "index nolock tablock rowlock updlock holdlock"));
}

/* WITH NOWAIT, LOG after RAISERROR, and the like in the heads of views and procedures. */
static int drop_modifiers(struct context *context)
{
    const struct tsql_token *token = context->token;
    size_t length = 0;
    if (word_at(context, 1, "result") && word_at(context, 2, "sets") && token[3].kind != TSQL_EOF) {
        return token[3].kind == '(' ? drop_through_parentheses(context, 3)
                                    : swallow(context, 4, DROPPED);
    }
    if (word_at(context, 1, "check") && token[2].kind == T_OPTION) {
        return swallow(context, 3, DROPPED);
    }
    while (!length || token[length].kind == ',') {
        if (token[length + 1].kind == T_EXECUTE && token[length + 2].kind == T_AS &&
            token[length + 3].kind != TSQL_EOF) {
            length += 4;
        } else if (word_at(
                       context, length + 1,
                       "nowait log seterror recompile encryption schemabinding view_metadata")) {
            length += 2;
        } else {
            break;
        }
    }
    return length ? swallow(context, length, DROPPED) : T_WITH;
}

static int with_word(struct context *context)
{
    if (context->token[1].kind == '(') {
        return hint_at(context, 2) || context->in_creation ? drop_through_parentheses(context, 1)
                                                           : T_WITH_OPTIONS;
    }
    if (IS_KIND(context->token[2].kind, T_AS, '(') &&
        !word_at(context, 1,
                 "ties exec execute recompile schemabinding encryption view_metadata")) {
        return T_WITH;
    }
    if (word_at(context, 1, "ties") && context->token[2].kind != T_AS) {
        return swallow(context, 2, T_WITH_TIES);
    }
    if (word_at(context, 1, "rollup cube")) {
        return swallow(context, 2, T_WITH_ROLLUP);
    }
    return drop_modifiers(context);
}

static int block_word(struct context *context)
{
    bool begins = context->token->kind == T_BEGIN;
    if (word_at(context, 1, "try")) {
        return swallow(context, 2, begins ? T_BEGIN_TRY : T_END_TRY);
    }
    if (word_at(context, 1, "catch")) {
        context->catch_depth += begins ? 1 : -1;
        return swallow(context, 2, begins ? T_BEGIN_CATCH : T_END_CATCH);
    }
    return begins && word_at(context, 1, "tran transaction") ? T_BEGIN_TRANSACTION
                                                             : context->token->kind;
}

/* Hints change no result, except the one that reads the past. */
static int option_clause(struct context *context)
{
    int kind = drop_through_parentheses(context, 1);
    for (size_t distance = 2; distance < context->length; distance++) {
        if (context->token[distance].kind == T_FOR && word_at(context, distance + 1, "timestamp")) {
            kind = T_TIME_TRAVEL;
        }
    }
    return kind;
}

static bool starts_with_from(const struct context *context)
{
    return (context->awaits_query && context->depth == 0) ||
           IS_KIND(context->previous.kind, ';', T_QUERY_OPENING, T_UNION, T_ALL, T_EXCEPT,
                   T_INTERSECT, T_AS, T_BEGIN, T_BEGIN_TRY, T_GO);
}

static void note_progress(struct context *context, int kind)
{
    context->depth += (kind == '(' || kind == T_QUERY_OPENING) - (kind == ')');
    if (context->depth == 0 &&
        IS_KIND(kind, T_INSERT, T_UPDATE, T_DELETE, T_SELECT, T_EXECUTE, T_WHERE, ';')) {
        context->in_change = IS_KIND(kind, T_INSERT, T_UPDATE, T_DELETE);
    }
    if (context->depth == 0 && kind > T_CONTEXTUAL) {
        context->awaits_query = kind == T_WITH || kind == T_INSERT ||
                                (context->awaits_query && (kind == T_INTO || kind == T_AS));
    }
}

static int meaning(struct context *context)
{
    const struct tsql_token *token = context->token;
    int kind = token->kind, next = token[1].kind;
    if (context->previous.kind == '.' && kind >= T_RESERVED) {
        return T_NAME;
    }
    int decided = context->depth == 0 ? decide_statement(context) : UNDECIDED;
    decided = decided == UNDECIDED ? decide_table_element(context) : decided;
    if (decided != UNDECIDED) {
        return decided;
    }
    switch (kind) {
    case T_RESERVED:
        return reserved_word(context);
    case T_FOR:
        return for_word(context);
    case T_CONTEXTUAL:
        return contextual_word(context);
    case T_WITH:
        return with_word(context);
    case T_BEGIN:
    case T_END:
        return block_word(context);
    case T_FROM:
        return starts_with_from(context) ? T_FROM_FIRST : kind;
    case T_LEFT:
    case T_RIGHT:
        return next == '(' ? T_NAME : kind;
    case T_NOT:
        return IS_KIND(next, T_IN, T_LIKE, T_BETWEEN) ? T_NOT_BEFORE_TEST : kind;
    case T_NULL:
        return next == T_ON && token[2].kind == T_NULL ? swallow(context, 3, T_ON_NULL) : kind;
    case T_OPTION:
        return next == '(' ? option_clause(context) : kind;
    case T_MERGE:
        context->merge_awaits_source = next != T_JOIN;
        return next == T_JOIN ? DROPPED : kind;
    case '(':
        return context->previous.kind == T_NAME &&
                       word_at(context, 1,
                               "nolock readuncommitted rowlock tablock tablockx updlock")
                   ? drop_through_parentheses(context, 0)
                   : kind;
    case ';':
        return next == T_ELSE ? DROPPED : kind;
    default:
        return kind;
    }
}

/* `index` is an opening parenthesis whose contents have been decided. */
static bool opens_query(const struct tsql_parser *parser, size_t index)
{
    const struct tsql_token *tokens = parser->tokens;
    const struct tsql_token *inner = &tokens[index + 1];
    if (inner->kind != T_QUERY_OPENING) {
        return IS_KIND(inner->kind, T_SELECT, T_WITH, T_FROM);
    }
    int after = tokens[inner->partner + 1].kind;
    return IS_KIND(after, T_UNION, T_EXCEPT, T_INTERSECT, T_ORDER) ||
           (after == ')' &&
            (index == 0 ||
             IS_KIND(tokens[index - 1].kind, T_FROM, T_JOIN, T_UNION, T_ALL, T_EXCEPT, T_INTERSECT,
                     T_EXISTS, T_AS, T_IN, T_ANY, ';', ')') ||
             tsql_is_word(parser, tokens[index - 1].range, "apply")));
}

static void pair_parentheses(struct tsql_parser *parser)
{
    struct tsql_token *tokens = parser->tokens;
    size_t count = parser->token_count;
    /* Until it is closed, an opening parenthesis keeps the place of the one around it. */
    uint32_t innermost = UINT32_MAX;
    for (uint32_t index = 0; index <= count; index++) {
        if (tokens[index].kind == '(') {
            tokens[index].partner = innermost;
            innermost = index;
        }
        while (innermost != UINT32_MAX && (tokens[index].kind == ')' || index == count)) {
            uint32_t opening = innermost;
            innermost = tokens[opening].partner;
            tokens[opening].partner = index < count ? index : opening;
            if (opens_query(parser, opening)) {
                tokens[opening].kind = T_QUERY_OPENING;
            }
            if (index < count) {
                break;
            }
        }
    }
}

void tsql_resolve_context(struct tsql_parser *parser)
{
    struct tsql_token *tokens = parser->tokens, *output = tokens;
    pair_parentheses(parser);
    struct context context = {.parser = parser, .token = tokens, .previous = {';'}};
    for (; context.token->kind != TSQL_EOF; context.token += context.length) {
        context.length = 1;
        int kind = meaning(&context);
        if (kind != DROPPED) {
            note_progress(&context, kind);
            context.before_previous = context.previous;
            context.previous = *output++ = (struct tsql_token){
                kind, {context.token->range.start, context.token[context.length - 1].range.end}};
        }
    }
    *output = *context.token;
    parser->token_count = (size_t)(output - tokens);
}
