#include "common/profile/symbol.h"

/* Steps through the parts of a symbol that lie outside all brackets. */
struct symbol_scan {
    struct str text;
    size_t at;
    /* Once a bracket proves unclosed, its kind counts as text, which keeps the scan linear. */
    bool is_unclosed[4];
};

#define OPENERS "([{<"
#define CLOSERS ")]}>"

/* The length of the first prefix that the text starts with, or 0. The list ends with NULL. */
static size_t prefix_length(struct str text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        if (str_first(text) == **prefixes && str_starts_with(text, str_from(*prefixes)))
            return strlen(*prefixes);
    }
    return 0;
}

bool symbol_is_v8(struct str symbol, bool may_be_jit)
{
    struct str rest = symbol;
    struct str tag = str_take_while(&rest, is_letter);
    bool is_capitalised = str_first(tag) >= 'A' && str_first(tag) <= 'Z';
    if (is_capitalised && str_eat_prefix(&rest, STR(":")) && str_first(rest) != ':')
        return true;
    if (!may_be_jit)
        return false;

    rest = symbol;
    bool has_line = str_take_last_while(&rest, is_digit).len && str_last(rest) == ':';
    return has_line || str_contains(symbol, STR(" /"));
}

/* The length of "operator<<=" or the like at `at`, where its signs could pass for brackets. */
static size_t operator_length(struct str text, size_t at)
{
    static const char *const signs[] = {"->*", "<<=", ">>=", "<=>", "()", "[]", "->",
                                        "<<",  ">>",  "<=",  ">=",  "<",  ">",  NULL};
    struct str rest = str_skip(text, at);
    if (!str_eat_prefix(&rest, STR("operator")) || (at && is_word(text.data[at - 1])))
        return 0;
    size_t sign_len = prefix_length(rest, signs);
    return sign_len ? strlen("operator") + sign_len : 0;
}

static size_t past_plain_group(struct str text, size_t at, char opener, char closer)
{
    for (size_t depth = 0; at < text.len; at++) {
        if (text.data[at] == opener)
            depth++;
        else if (text.data[at] == closer && --depth == 0)
            return at + 1;
    }
    return STR_NOWHERE;
}

/* Not every '>' closes: "<fn(u32) -> u32>", "<(a>b)>", "<&Key::operator> >". */
static size_t past_angle_group(struct str text, size_t at)
{
    for (size_t depth = 0; at < text.len;) {
        char c = text.data[at];
        size_t operator_len = c == 'o' ? operator_length(text, at) : 0;
        if (c == '(')
            at = past_plain_group(text, at, '(', ')');
        else
            at += operator_len ? operator_len : 1;

        if (c == '<')
            depth++;
        else if (c == '>' && text.data[at - 2] != '-' && --depth == 0)
            return at;
    }
    return STR_NOWHERE;
}

/* Moves past one byte, one operator's name or one pair of brackets. */
static void advance(struct symbol_scan *scan)
{
    char c = scan->text.data[scan->at];
    size_t operator_len = c == 'o' ? operator_length(scan->text, scan->at) : 0;
    size_t kind = is_word(c) ? STR_NOWHERE : str_find_byte(STR(OPENERS), c);
    if (kind == STR_NOWHERE || scan->is_unclosed[kind]) {
        scan->at += operator_len ? operator_len : 1;
        return;
    }
    size_t end = c == '<' ? past_angle_group(scan->text, scan->at)
                          : past_plain_group(scan->text, scan->at, c, CLOSERS[kind]);
    scan->is_unclosed[kind] = end == STR_NOWHERE;
    scan->at = end == STR_NOWHERE ? scan->at + 1 : end;
}

/* "::{lambda()#1}", or " const::{lambda()#1}": the brackets before belong to an outer scope. */
static bool continues_scope(struct str rest)
{
    while (str_eat_prefix(&rest, STR(" const")) || str_eat_prefix(&rest, STR(" volatile")) ||
           str_eat_prefix(&rest, STR(" &")) || str_eat_prefix(&rest, STR("&")))
        continue;
    return str_starts_with(rest, STR("::"));
}

/* Go's "http.(*conn).serve" and Zig's "Table(u32).grow", but not the "..." of a cut name. */
static bool continues_path(struct str rest)
{
    return str_eat_prefix(&rest, STR(".")) && rest.len && str_first(rest) != '.';
}

static bool is_argument_list(struct str symbol, size_t start, size_t end)
{
    struct str before = str_head(symbol, start);
    struct str after = str_skip(symbol, end);
    struct str keyword = str_trim_end(before);
    return before.len && !continues_path(after) && !continues_scope(after) &&
           !str_equal(str_take_last_while(&keyword, is_word), STR("decltype")) &&
           !str_equal(str_slice(symbol, start, end), STR("(anonymous namespace)"));
}

struct str symbol_without_arguments(struct str symbol)
{
    if (str_find_byte(symbol, '(') == STR_NOWHERE)
        return symbol;

    struct symbol_scan scan = {.text = symbol};
    while (scan.at < symbol.len) {
        size_t start = scan.at;
        advance(&scan);
        if (symbol.data[start] == '(' && is_argument_list(symbol, start, scan.at))
            return str_head(symbol, start);
    }
    return symbol;
}

void symbol_split_chain(struct str chain, symbol_list *links)
{
    struct symbol_scan scan = {.text = chain};
    size_t start = 0;
    while (scan.at < chain.len) {
        if (!str_starts_with(str_skip(chain, scan.at), STR("->"))) {
            advance(&scan);
            continue;
        }
        if (scan.at > start)
            array_push(links, str_slice(chain, start, scan.at));
        scan.at += strlen("->");
        start = scan.at;
    }
    if (start < chain.len)
        array_push(links, str_skip(chain, start));
}

static bool is_java_name_byte(char c)
{
    return is_word(c) || c == '.' || c == '$' || c == '/';
}

static bool is_java_type_byte(char c)
{
    return is_java_name_byte(c) || c == '[' || c == ']';
}

/* The JVM's own map has "java.lang.String[] app.Cart.items(int)". A JavaScript path is no class. */
static struct str without_java_return_type(struct str symbol)
{
    static const char *const primitives[] = {"void ", "boolean ", "byte ",  "char ",   "short ",
                                             "int ",  "long ",    "float ", "double ", NULL};
    struct str method = symbol;
    struct str type = str_take_while(&method, is_java_type_byte);
    if (!is_letter(str_first(type)) || !str_eat_prefix(&method, STR(" ")))
        return symbol;
    struct str rest = method;
    struct str name = str_take_while(&rest, is_java_name_byte);
    bool is_method = is_word(str_first(name)) && str_find_byte(name, '.') != STR_NOWHERE &&
                     (!rest.len || str_first(rest) == '(' || str_first(rest) == '<');
    bool is_type = str_find_byte(type, '.') != STR_NOWHERE || str_last(type) == ']' ||
                   prefix_length(symbol, primitives);
    return is_method && is_type ? method : symbol;
}

/* "vector<int>" and "drop::<T>", but not "<T as Drop>::drop", "Cart.<init>" or "ptr::<impl T>". */
static bool starts_angle_arguments(struct str before, struct str rest)
{
    static const char *const names[] = {"<init>",  "<clinit>", "<impl ",
                                        "<lambda", "<unnamed", NULL};
    if (!str_ends_with(before, STR("::")))
        return is_word(str_last(before)) || str_last(before) == ']';
    return !prefix_length(rest, names);
}

/* "slices.Sort[go.shape.int]", "main.(*List[...]).Push" */
static bool starts_go_arguments(struct str rest)
{
    return str_starts_with(rest, STR("[go.shape.")) || str_starts_with(rest, STR("[...]"));
}

/* The end of the arguments that start at `at`: `at` if none do, STR_NOWHERE if unclosed. */
static size_t past_generic_arguments(struct str symbol, size_t at, bool follows_operator)
{
    struct str rest = str_skip(symbol, at);
    if (str_first(rest) == '<' &&
        (follows_operator || starts_angle_arguments(str_head(symbol, at), rest)))
        return past_angle_group(symbol, at);
    return starts_go_arguments(rest) ? past_plain_group(symbol, at, '[', ']') : at;
}

void symbol_print_short(struct buffer *out, struct str symbol)
{
    if (symbol_is_v8(symbol, false)) {
        buffer_add(out, symbol);
        return;
    }
    symbol = without_java_return_type(symbol);
    size_t kept = 0; /* where the text starts that is yet to be added */
    bool has_brackets =
        str_find_byte(symbol, '<') != STR_NOWHERE || str_find_byte(symbol, '[') != STR_NOWHERE;
    for (size_t at = 0; has_brackets && at < symbol.len;) {
        size_t operator_len = operator_length(symbol, at);
        at += operator_len;
        size_t gap = operator_len && str_starts_with(str_skip(symbol, at), STR(" <"));
        size_t end = past_generic_arguments(symbol, at + gap, operator_len > 0);
        if (end == STR_NOWHERE)
            break;
        if (end == at) {
            at += !operator_len;
            continue;
        }
        struct str before = str_slice(symbol, kept, at);
        str_eat_suffix(&before, STR("::"));
        buffer_add(out, before);
        kept = at = end;
    }
    buffer_add(out, str_skip(symbol, kept));
}

/* Dots part scopes in "java.util.Map.get" and "net/http.(*conn).serve", not in "f.isra.0". */
static bool has_dotted_scopes(struct str symbol)
{
    for (size_t at = 1; at < symbol.len; at++) {
        char c = symbol.data[at];
        if (((c >= 'A' && c <= 'Z') || c == '(') && strchr("./", symbol.data[at - 1]))
            return str_find_byte(str_skip(symbol, at), '.') != STR_NOWHERE;
    }
    return false;
}

struct symbol_levels symbol_find_levels(struct str symbol)
{
    struct symbol_levels levels = {0};
    bool has_dots = has_dotted_scopes(symbol);
    for (struct symbol_scan scan = {.text = symbol}; scan.at < symbol.len; advance(&scan)) {
        struct str rest = str_skip(symbol, scan.at);
        bool is_separator = str_eat_prefix(&rest, STR("::")) || str_eat_prefix(&rest, STR("/")) ||
                            (has_dots && str_eat_prefix(&rest, STR(".")));
        if (is_separator && rest.len && !is_digit(str_first(rest)))
            levels = (struct symbol_levels){levels.function, symbol.len - rest.len};
    }
    return levels;
}

bool symbol_is_kernel_entry(struct str symbol)
{
    static const char *const prefixes[] = {
        "entry_SYSCALL",
        "entry_SYSENTER",
        "system_call_fastpath",
        "ret_from_fork",
        "ret_fast_syscall",
        "el0t_64_sync",
        "el0t_64_irq",
        "secondary_startup_64",
        "common_startup_64",
        "system_call_common",
        "system_call_vectored_common",
        "ret_from_kernel_",
        "start_kernel_thread",
        NULL,
    };
    return prefix_length(symbol, prefixes) > 0;
}

bool symbol_is_kernel_trap(struct str symbol)
{
    static const char *const prefixes[] = {"asm_exc_",   "asm_sysvec_",      "asm_common_interrupt",
                                           "asm_int80_", "async_page_fault", NULL};
    return prefix_length(symbol, prefixes) > 0 || str_equal(symbol, STR("page_fault"));
}
