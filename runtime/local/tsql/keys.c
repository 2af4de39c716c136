/* Keys: text whose bytes are equal, or in order, where a collation says that their values are. The
 * last argument of each is an `enum collation`. */
#include "runtime/local/tsql/weights.h"

#include <utf8proc.h>

enum {
    END_OF_LEVEL = 1,
    LEAST_WEIGHT = 2
};

/* The letters are in the call's output, and these follow them. */
struct levels {
    struct buffer accents, cases, minor_marks;
    int32_t unplaced;
};

/* A key must be valid text, and a rank may be beyond Unicode. */
static void add_rank(struct buffer *key, int32_t rank)
{
    enum {
        SHORT_RANKS = 0x400
    };
    if (rank >= SHORT_RANKS) {
        add_character(key, LEAST_WEIGHT + SHORT_RANKS + rank / SHORT_RANKS);
    }
    add_character(key, LEAST_WEIGHT + rank % SHORT_RANKS);
}

static void add_weight(struct buffer *letters, struct levels *levels, struct weight weight,
                       enum collation collation)
{
    if (weight.kind == WEIGHT_MARK && levels->accents.length) {
        levels->accents.data[levels->accents.length - 1] += (char)weight.accent;
    } else if (weight.kind == WEIGHT_MINOR) {
        buffer_add_byte(&levels->minor_marks, (char)(LEAST_WEIGHT + 1 + weight.rank));
    } else if (weight.kind == WEIGHT_LETTER) {
        bool keeps_case = collation == COLLATION_LINGUISTIC;
        bool keeps_height = keeps_case || collation == COLLATION_IGNORE_CASE;
        add_rank(letters, weight.rank);
        buffer_add_byte(&levels->accents, (char)(LEAST_WEIGHT + weight.accent));
        buffer_add_byte(&levels->cases, (char)(LEAST_WEIGHT + (keeps_height && weight.is_raised) +
                                               2 * (keeps_case && weight.is_capital)));
        buffer_add_byte(&levels->minor_marks, LEAST_WEIGHT);
    }
}

static void weigh(struct buffer *letters, struct levels *levels, int32_t character,
                  enum collation collation)
{
    const char *pair = ligature_letters(character);
    if (!pair) {
        struct weight weight = weight_of(character);
        levels->unplaced = weight.is_unplaced ? utf8proc_tolower(character) : levels->unplaced;
        add_weight(letters, levels, weight, collation);
    }
    for (; pair && *pair; pair++) {
        struct weight weight = weight_of(*pair);
        weight.is_capital = utf8proc_tolower(character) != character;
        add_weight(letters, levels, weight, collation);
    }
}

static void add_level(struct buffer *key, struct buffer *level, bool counts)
{
    for (size_t index = 0; counts && index < level->length; index++) {
        add_character(key, (uint8_t)level->data[index]);
    }
    buffer_add_byte(key, END_OF_LEVEL);
    buffer_release(level);
}

/* An SQL_ collation orders a varchar by older rules than an nvarchar, and they agree only so far.
 */
static bool has_other_old_place(int32_t character, enum collation collation)
{
    struct weight weight = weight_of(character);
    if (character >= 0x80) {
        return collation != COLLATION_IGNORE_ACCENTS || !weight.accent;
    }
    return character < ' ' || strchr("'-+<=>", character) ||
           (weight.is_capital && collation == COLLATION_LINGUISTIC);
}

/* It ends with a character whose place is not known, if the text has one. */
static bool linguistic_key(struct scalar_call *call)
{
    enum collation collation = (enum collation)(call->arguments[1].exact % COLLATION_OLD_ORDER);
    bool is_old = call->arguments[1].exact >= COLLATION_OLD_ORDER;
    struct levels levels = {0};
    bool is_doubtful = false;
    for (struct slice rest = slice_trim_end(call->arguments[0].text); rest.length;) {
        int32_t character = slice_take(&rest);
        is_doubtful |= collation != COLLATION_IGNORE_CASE && has_other_forms(character);
        is_doubtful |= is_old && ligature_letters(character);
        if (is_old && has_other_old_place(character, collation)) {
            levels.unplaced = utf8proc_tolower(character);
        }
        weigh(&call->output, &levels, character, collation);
    }
    buffer_add_byte(&call->output, END_OF_LEVEL);
    add_level(&call->output, &levels.accents, collation != COLLATION_IGNORE_ACCENTS);
    add_level(&call->output, &levels.cases, true);
    add_level(&call->output, &levels.minor_marks, true);
    if (levels.unplaced) {
        add_character(&call->output, levels.unplaced);
    }
    return !is_doubtful ||
           call_refuse(call, "comparing kana, wide forms or ligatures in this collation");
}

static bool binary_key(struct scalar_call *call)
{
    call->result.text = slice_trim_end(call->arguments[0].text);
    return true;
}

/* The shorter text is compared as if padded with spaces, which come after control characters. So
 * the end is a space that sorts below others, and above those that lead to a control character. */
static void add_padded_order(struct buffer *output, struct slice text)
{
    for (size_t start = 0, end = 0; start < text.length; start = end) {
        bool is_space = text.data[start] == ' ';
        while (end < text.length && (text.data[end] == ' ') == is_space) {
            end++;
        }
        if (is_space && end < text.length && (uint8_t)text.data[end] < ' ') {
            for (; start < end; start++) {
                buffer_add(output, " \1");
            }
        }
        buffer_append(output, text.data + start, end - start);
    }
    buffer_add(output, " \2");
}

/* Takes one of the keys above. */
static bool order_key(struct scalar_call *call)
{
    struct slice key = call->arguments[0].text;
    if (call->arguments[1].exact == COLLATION_BINARY) {
        add_padded_order(&call->output, key);
        return true;
    }
    size_t end = key.length;
    while (key.data[end - 1] != END_OF_LEVEL) {
        end--;
    }
    call->result.text = key;
    call->is_beyond_engine = end < key.length;
    return end == key.length ||
           call_fail(call,
                     "sorting text with '%.*s' in this collation cannot run on the local engine; "
                     "sort it with COLLATE Latin1_General_100_BIN2_UTF8",
                     (int)(key.length - end), key.data + end);
}

const struct function key_functions[] = {
    {"key", DUCKDB_TYPE_VARCHAR, binary_key, .keeps_unpadded = true},
    {"linguistic_key", DUCKDB_TYPE_VARCHAR, linguistic_key},
    {"order", DUCKDB_TYPE_VARCHAR, order_key},
    {0},
};
