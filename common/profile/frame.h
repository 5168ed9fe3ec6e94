/*
 * The text of a frame, which no other module composes or takes apart:
 *
 *     FUNCTION[:FILE:LINE][ [MODULE]][ <0xADDRESS>][_[k]]
 *
 * The marks are k (kernel), j (JIT-compiled), i (inlined) and w (waker). stackcollapse-perf.pl
 * puts the mark before ":FILE:LINE", so it may stand there too.
 */
#pragma once

#include "common/base/names.h"
#include "common/base/pattern.h"

/* Frames that name no function and no module. */
#define UNKNOWN_FRAME "[unknown]"
#define KERNEL_FRAME "[kernel]"
#define HIDDEN_FRAME "[hidden]"
#define NO_STACK_FRAME "[no stack]"
#define BLOCKED_FRAME "[blocked]"
#define PREEMPTED_FRAME "[preempted]"
#define WAKER_SEPARATOR "--"
#define IRQ_STACK_FRAME "<IRQ stack ↑>"
#define NMI_STACK_FRAME "<NMI stack ↑>"

/* Slices of someone else's text. A part that is not known is empty. */
struct frame {
    struct str function; /* with no symbol, the module in brackets: "[libc.so.6]" */
    struct str file;
    struct str line; /* as the tools print it: "31", "?", "31 (discriminator 2)" */
    struct str module;
    struct str address; /* hex, without "0x" */
    char mark;          /* the letter, or NUL */
    struct str offset;  /* only for printing, right after the function: "+0x1c" */
    bool is_guess;      /* only for printing: the kernel's "? " before a doubtful function */
};

/* Also finds the source in V8's "f /srv/app.js:12:7" and in py-spy's "f (app.py:12)". */
struct frame frame_parse(struct str text);

/* Adds the frame's text. For any frame that stackcollapse-perf.pl writes, it is the same text. */
void frame_print(struct buffer *out, const struct frame *frame);

/*
 * Adds the function of a frame that has no symbol: "[libz.so.1]", or "[unknown]" with no module.
 * With an address, in hex, it is "[libz.so.1 <9a10>]".
 */
void frame_print_unnamed(struct buffer *out, struct str module, struct str address);

/* Adds a frame that names a task, such as "TID=7". An empty value is written as "?". */
void frame_print_label(struct buffer *out, const char *prefix, struct str value);

/* Fills the file and the line from "scan.c:31". A text with no line is the file. */
void frame_set_source(struct frame *frame, struct str source);

/* The frame's line as a number, or 0 if it is not known. */
uint32_t frame_line_number(const struct frame *frame);

/* Parses only the mark, the address and the module. The rest of the text is the function. */
struct frame frame_parse_place(struct str text);

enum frame_part {
    PART_FUNCTION, /* "scan_[k]" */
    PART_LINE,     /* "scan.c:31" */
    PART_FILE,     /* "scan.c" */
    PART_MODULE,   /* "[libc.so.6]"; the brackets tell it from a task's name */
};

/* The name of each part, for options. Ends with NULL. */
extern const char *const frame_part_names[];

/* Adds that part of the text. A frame that lacks it gives its function, and false. */
bool frame_print_part(struct buffer *out, struct str text, enum frame_part part);

/* Adds the text with its function as symbol_print_short() has it. */
void frame_print_short(struct buffer *out, struct str text);

#define MARK_LEN (sizeof "_[k]" - 1)

/* The letter of the mark that ends the text, or NUL. */
static inline char frame_last_mark(struct str text)
{
    if (text.len < MARK_LEN)
        return '\0';
    const char *mark = text.data + text.len - MARK_LEN;
    bool is_mark = mark[3] == ']' && mark[0] == '_' && mark[1] == '[' && strchr("kjiw", mark[2]);
    return is_mark ? mark[2] : '\0';
}

static inline struct str frame_without_last_mark(struct str text)
{
    return frame_last_mark(text) ? str_head(text, text.len - MARK_LEN) : text;
}

/* Whether the text has this mark, wherever it stands. */
bool frame_has_mark(struct str text, char mark);

/* The text itself or, if its mark stands before the source, a copy in `scratch` with it last. */
struct str frame_with_mark_last(struct str text, struct buffer *scratch);

/* For each name, whether the pattern matches it without its mark. Caller frees. */
bool *frame_match_all(const struct names *names, struct pattern *pattern);
