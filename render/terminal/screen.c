#include "render/terminal/screen.h"

#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <termios.h>
#include <unistd.h>

#include "common/io/source.h"
#include "common/view/utf8.h"

/* Last, since it defines words such as "lines" as macros. */
#include <term.h>

/* Long enough for the rest of a key's escape sequence, and short enough for Esc to feel instant. */
#define ESCAPE_DELAY_MS 20

/* A program that has printed its last notes closes its pipe within this time. */
#define LAST_NOTES_MS 100

/* From this code on, characters of no width are joiners, which terminals draw in different ways. */
#define FIRST_JOINER 0x2000

static struct {
    FILE *tty;
    pid_t owner;        /* 0 until the screen is open */
    int foreign_writes; /* readable once another program has written to the terminal */
    int input;          /* the pipe that is followed, or -1 */
    bool holds_text;
    bool has_held_text; /* it does so once, or a talkative program would block the view */
    bool has_lost_text;
    bool has_colors;
    bool has_glyphs;
    volatile sig_atomic_t was_stopped; /* and so the shell has had the terminal */
} screen;

static _Noreturn void refuse(const char *reason)
{
    fail(STATUS_MISUSE, "%s; folded-top --tree prints the call tree as text", reason);
}

void screen_require(void)
{
    screen.input = -1;
    screen.tty = isatty(STDOUT_FILENO) ? fopen("/dev/tty", "r+e") : NULL;
    if (!screen.tty)
        refuse("there is no terminal to draw on");
}

static void give_back(void)
{
    if (getpid() == screen.owner)
        endwin(); /* NOLINT(bugprone-signal-handler): ncurses's own handlers call it too */
}

static void give_back_and_die(int number)
{
    give_back();
    signal(number, SIG_DFL);
    raise(number);
}

static void note_continuing(int number)
{
    screen.was_stopped = number == SIGCONT;
}

/* ncurses itself handles Ctrl-Z, and a resize. That is let in only while screen_wait() sleeps. */
static void arrange_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        signal(fatal[i], give_back_and_die);
    signal(SIGCONT, note_continuing);
    sigset_t resize;
    sigemptyset(&resize);
    sigaddset(&resize, SIGWINCH);
    sigprocmask(SIG_BLOCK, &resize, NULL);
}

/* ncurses moves down by a bare line feed, which would print the lines of others as stairs. */
static void restore_line_feeds(void)
{
    struct termios modes;
    if (tcgetattr(fileno(screen.tty), &modes) != 0)
        return;
    cursor_down = NULL;
    modes.c_oflag |= ONLCR;
    tcsetattr(fileno(screen.tty), TCSANOW, &modes);
    def_prog_mode();
}

void screen_open(void)
{
    setlocale(LC_CTYPE, "");
    if (!newterm(NULL, screen.tty, screen.tty))
        refuse("TERM names no terminal that is known here, so try TERM=xterm-256color");
    /* The fonts of Linux's console lack our glyphs. */
    screen.has_glyphs =
        strcmp(nl_langinfo(CODESET), "UTF-8") == 0 && strcmp(termname(), "linux") != 0;
    screen.owner = getpid();
    atexit(give_back);
    arrange_signals();

    /* exit() flushes this buffer after give_back(), so a message is not lost with the screen. */
    static char held_messages[1 << 16];
    setvbuf(stderr, held_messages, _IOFBF, sizeof held_messages);
    if (!tigetstr("cup"))
        refuse("this kind of terminal cannot move its cursor");

    /* We write through /dev/tty, which is another file than the terminal's own device. */
    screen.foreign_writes = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    inotify_add_watch(screen.foreign_writes, "/proc/self/fd/1", IN_MODIFY);

    const char *no_color = getenv("NO_COLOR");
    screen.has_colors = !(no_color && *no_color) && has_colors() && start_color() == OK;
    if (screen.has_colors)
        use_default_colors();
    cbreak();
    noecho();
    restore_line_feeds();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON3_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
}

bool screen_wait(int fd, int64_t deadline)
{
    screen.input = fd;
    struct pollfd files[] = {
        {fd, POLLIN}, {fileno(screen.tty), POLLIN}, {screen.foreign_writes, POLLIN}};
    int64_t now = nanoseconds_now(CLOCK_MONOTONIC);
    lldiv_t rest = lldiv(deadline > now ? deadline - now : 0, 1000000000);
    sigset_t none;
    sigemptyset(&none);
    ppoll(files, screen.owner ? COUNT_OF(files) : 1, &(struct timespec){rest.quot, rest.rem},
          &none);
    if (files[1].revents & POLLHUP)
        raise(SIGHUP);
    if (files[2].revents)
        ungetch(KEY_RESIZE); /* which is answered by drawing */
    return files[0].revents != 0;
}

/* A program that keeps writing to the screen is not waited for. */
static bool input_ends_soon(void)
{
    int patience = screen.has_lost_text ? 0 : LAST_NOTES_MS;
    return screen.input < 0 || poll(&(struct pollfd){screen.input}, 1, patience) > 0;
}

static void answer_foreign_text(void)
{
    if (screen.was_stopped) {
        screen.was_stopped = screen.holds_text = false;
    } else if (screen.holds_text || (!screen.has_held_text && input_ends_soon())) {
        screen.holds_text = screen.has_held_text = true;
        /* Saves the cursor, writes in reverse on the top line, and goes back for more text. */
        dprintf(fileno(screen.tty), "\0337\033[H\033[K\033[7m %s \033[m\0338",
                "Another program wrote the text at the bottom. Press any key.");
    } else if (!screen.has_lost_text) {
        screen.has_lost_text = true;
        ungetch(KEY_RESIZE); /* to draw the warning */
    }
    clearok(curscr, true);
}

void screen_show(void)
{
    wnoutrefresh(stdscr);
    char events[4096];
    if (read(screen.foreign_writes, events, sizeof events) > 0)
        answer_foreign_text();
    if (!screen.holds_text)
        doupdate();
}

bool screen_release(void)
{
    bool held_text = screen.holds_text;
    screen.holds_text = false;
    return held_text;
}

bool screen_has_lost_text(void)
{
    return screen.has_lost_text;
}

bool screen_has_colors(void)
{
    return screen.has_colors;
}

const char *screen_glyph(const char *unicode, const char *ascii)
{
    return screen.has_glyphs ? unicode : ascii;
}

/* Keeps only the hue, so that a faint change in a differential still shows. */
static int nearest_of_8(int red, int green, int blue)
{
    int middle = (int)(fmax(fmax(red, green), blue) + fmin(fmin(red, green), blue)) / 2;
    return (red >= middle) * COLOR_RED | (green >= middle) * COLOR_GREEN |
           (blue >= middle) * COLOR_BLUE;
}

/* xterm's colours from 16 on are a cube, whose levels are 0, 95, 135, 175, 215 and 255. */
static int cube_level(int channel)
{
    return channel < 48 ? 0 : channel < 115 ? 1 : (channel - 35) / 40;
}

static int terminal_color(color_t color)
{
    int red = color >> 16 & 0xff;
    int green = color >> 8 & 0xff;
    int blue = color & 0xff;
    if (COLORS > 256)
        return (int)color;
    if (COLORS == 256)
        return 16 + 36 * cube_level(red) + 6 * cube_level(green) + cube_level(blue);
    return color ? nearest_of_8(red, green, blue) : 0;
}

void screen_style(color_t background, attr_t attributes)
{
    int pair = 0;
    if (screen.has_colors && background != NO_COLOR) {
        int shown = terminal_color(background);
        bool is_dark = COLORS < 256 ? !(shown & COLOR_GREEN) : color_is_dark(background);
        pair = alloc_pair(terminal_color(is_dark ? WHITE : BLACK), shown);
    }
    attr_set(attributes, (short)pair, NULL);
}

void pen_write(struct pen *pen, struct str text)
{
    struct buffer safe = {0};
    buffer_add(&safe, str_head(text, (size_t)COLS * MB_LEN_MAX));
    safe.len = text_neutralise(safe.data, safe.len);
    int start = pen->x;
    bool is_on_screen = move(pen->y, pen->x) == OK;
    for (text = buffer_str(&safe); is_on_screen && text.len;) {
        struct character character = utf8_first(text);
        text = str_skip(text, character.len);
        wchar_t code = (wchar_t)character.code;
        if (!code || wcwidth(code) < 0)
            code = '?';
        int width = wcwidth(code);
        if (pen->x + width > pen->end)
            break;
        if (width || (code < FIRST_JOINER && start < pen->x && pen->x < COLS))
            addnwstr(&code, 1);
        pen->x += width;
    }
    buffer_deinit(&safe);
}

void pen_print(struct pen *pen, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    pen_write(pen, buffer_str(&text));
    buffer_deinit(&text);
}

void pen_fill(struct pen *pen, const char *glyph)
{
    for (; pen->x < pen->end; pen->x++)
        mvaddstr(pen->y, pen->x, glyph);
}
