/* The words of a sample's first line, and which column each can be. For header.c alone. */
#pragma once

#include "collapse/perf/stage/naming.h"

/* Columns that hold numbers differ in width, counted here with the blank before them. */
#define ADDRESS_WIDTH 17
#define PERIOD_WIDTH 10
#define MIN_ID_WIDTH 6
#define BARE_CPU_WIDTH 4

struct word {
    struct str text;
    size_t start; /* of the blanks before it */
    size_t end;
};

static inline struct word word_at(struct str line, size_t start)
{
    size_t end = start;
    while (end < line.len && is_blank(line.data[end]))
        end++;
    size_t first = end;
    while (end < line.len && !is_blank(line.data[end]))
        end++;
    return (struct word){str_slice(line, first, end), start, end};
}

static inline size_t width_of(struct word word)
{
    return word.end - word.start;
}

static inline bool is_address(struct word word)
{
    return width_of(word) >= ADDRESS_WIDTH && word.text.len < ADDRESS_WIDTH &&
           str_all(word.text, is_hex_digit);
}

/* "4100.070707:" */
static inline bool is_time(struct str word)
{
    return str_eat_suffix(&word, STR(":")) && str_take_while(&word, is_digit).len &&
           str_eat_prefix(&word, STR(".")) && str_all(word, is_digit);
}

/* "cycles:", but not the labels in " ilen: 2 insn: 0f 05". */
static inline bool is_event(struct str word)
{
    return word.len > 1 && str_last(word) == ':' && !str_equal(word, STR("ilen:")) &&
           !str_equal(word, STR("insn:"));
}

/* "sched:sched_switch:" */
static inline bool is_tracepoint(struct str word)
{
    return str_take_while(&word, is_word).len && str_eat_prefix(&word, STR(":")) &&
           str_take_while(&word, is_word).len && str_equal(word, STR(":"));
}

/* "[001]", or "[-01]" where none was recorded. */
static inline bool is_cpu(struct str word)
{
    if (!str_eat_prefix(&word, STR("[")) || !str_eat_suffix(&word, STR("]")))
        return false;
    str_eat_prefix(&word, STR("-"));
    return str_all(word, is_digit);
}

/* A thread that has exited is -1. */
static inline bool is_id(struct str word)
{
    return str_all(word, is_digit) || str_equal(word, STR("-1"));
}

/* "2209" or "2201/2209" */
static inline bool parse_ids(struct str word, struct perf_task *task)
{
    size_t slash = str_find_byte(word, '/');
    struct str pid = slash == STR_NOWHERE ? STR("") : str_head(word, slash);
    struct str tid = slash == STR_NOWHERE ? word : str_skip(word, slash + 1);
    if (!is_id(tid) || (slash != STR_NOWHERE && !is_id(pid)))
        return false;
    task->pid = pid;
    task->tid = tid;
    return true;
}

static inline bool is_id_or_cpu(struct str word)
{
    struct perf_task unused;
    return is_cpu(word) || parse_ids(word, &unused);
}

static inline bool is_misc_flag(char c)
{
    return c && strchr("KUHGgMESp", c);
}

static inline bool is_clock_byte(char c)
{
    return is_digit(c) || c == ':' || c == '.';
}
