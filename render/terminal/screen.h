/* The terminal, through ncurses: taking it and giving it back, waiting on it, and safe text. */
#pragma once

#include "common/view/palette.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>

#define NO_DEADLINE INT64_MAX

/* Writes along one row, up to the column `end`. */
struct pen {
    int y;
    int x;
    int end;
};

/* Exits unless there is a terminal to draw on. It leaves the screen as it is. */
void screen_require(void);

/* Takes the screen until the program ends, however it ends. Messages are held back until then. */
void screen_open(void);

/*
 * Sleeps until a key, a resize, a readable `fd` or the deadline, in ns on CLOCK_MONOTONIC. Tells
 * whether `fd` is readable. It may be -1.
 */
bool screen_wait(int fd, int64_t deadline);

/*
 * Shows what was drawn, and paints over what other programs have written. Only the text that comes
 * as the input ends, which is a recorder's notes, is held on the screen until screen_release().
 */
void screen_show(void);

/* False if no text was held. */
bool screen_release(void);

/* Whether text has been painted over. */
bool screen_has_lost_text(void);

bool screen_has_colors(void);

/* The first of the two if the terminal can show it. */
const char *screen_glyph(const char *unicode, const char *ascii);

/* Sets how text is drawn from here on. The background may be NO_COLOR, for the terminal's own. */
void screen_style(color_t background, attr_t attributes);

/* Any bytes stay text: what the terminal would obey or cannot show becomes '?'. */
void pen_write(struct pen *pen, struct str text);
PRINTF_LIKE(2, 3) void pen_print(struct pen *pen, const char *format, ...);

/* Repeats a glyph up to the pen's end. */
void pen_fill(struct pen *pen, const char *glyph);
