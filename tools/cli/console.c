/* Standard error: messages with their options spelled out, and progress, as a bar or in lines. */
#include "tools/cli/cli.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "format/base/clock.h"
#include "format/base/text.h"

enum { BAR_CELLS = 24, DEFAULT_COLUMNS = 80 };
static const double FIRST_DRAW_SECONDS = 0.5, REDRAW_SECONDS = 0.1, LOG_SECONDS = 60;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *program_name;
static const char *(*spell)(const char *name, size_t length);
static sw_severity shown_down_to, remarks_down_to;

static struct {
    const char *unit;
    double first_done, last_done;
    double started, next_draw;
    bool drawn;
    bool in_log; /* a line each `log_seconds` takes the bar's place */
    double log_seconds;
} bar;

static void erase_bar(void)
{
    if (bar.drawn)
        fputs("\r\033[K", stderr);
    bar.drawn = false;
}

void sw_console_spell_with(const char *(*spelling)(const char *name, size_t length))
{
    spell = spelling;
}

sw_status sw_append_spelled(sw_buffer *out, const char *text, sw_error *err)
{
    for (const char *mark; (mark = strchr(text, '`'));) {
        const size_t length = strspn(mark + 1, "abcdefghijklmnopqrstuvwxyz_");
        const bool named = length > 0 && mark[length + 1] == '`';
        SW_TRY(sw_append_printable(out, text, (size_t)(mark - text) + !named, err));
        text = named ? mark + length + 2 : mark + 1;
        if (!named)
            continue;
        const char *own = spell ? spell(mark + 1, length) : NULL;
        SW_TRY(sw_buffer_printf(out, err, "%s", own ? own : spell ? "swsearch's --" : "--"));
        for (size_t i = 1; !own && i <= length; i++)
            SW_TRY(sw_buffer_append(out, mark[i] == '_' ? "-" : mark + i, 1, err));
    }
    return sw_append_printable(out, text, strlen(text), err);
}

/* `context` points to the least severity to show. */
static void show_message(void *context, sw_severity severity, const char *text)
{
    static const char *const labels[] = {
        [SW_FAULT] = "error: ", [SW_WARNING] = "warning: ", [SW_DETAIL] = ""};
    if (severity > *(const sw_severity *)context)
        return;
    sw_buffer safe = {0};
    sw_error ignored = {0};
    const bool escaped = sw_append_spelled(&safe, text, &ignored) == SW_OK &&
                         sw_buffer_append(&safe, "", 1, &ignored) == SW_OK;
    pthread_mutex_lock(&lock);
    erase_bar();
    fprintf(stderr, "%s: %s%s\n", program_name, labels[severity],
            escaped ? (const char *)safe.data : sw_error_text(&ignored));
    pthread_mutex_unlock(&lock);
    sw_buffer_free(&safe);
}

static void put_amount(FILE *line, double amount, const char *per)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t step = 0;
    for (; amount >= 1000 && step + 1 < SW_COUNT(prefixes); step++)
        amount /= 1000;
    fprintf(line, "  %.1f %s%s%s", amount, prefixes[step], bar.unit, per);
}

static void put_state(FILE *line, double done, double total, double rate)
{
    if (total > 0) {
        const double share = SW_MIN(done / total, 1);
        fprintf(line, "%3d%% [", (int)(100 * share));
        for (int cell = 0; cell < BAR_CELLS; cell++)
            fputc(cell < (int)(share * BAR_CELLS) ? '#' : '.', line);
        fputc(']', line);
    } else {
        put_amount(line, done, "");
    }
    put_amount(line, rate, "/s");
    if (total > done && rate > 0) {
        const long left = (long)SW_MIN((total - done) / rate + 1, 1e9);
        fprintf(line, "  %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
    }
}

static void draw(double done, double total, double rate)
{
    char *text = NULL;
    size_t size;
    FILE *line = open_memstream(&text, &size);
    if (!line)
        return;
    put_state(line, done, total, rate);
    /* A line that wrapped could not be erased. */
    struct winsize window;
    const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    const bool whole = fclose(line) == 0 && text;
    if (whole && bar.in_log) {
        fprintf(stderr, "%s: %s\n", program_name, text + strspn(text, " "));
    } else if (whole) {
        fprintf(stderr, "\r%.*s\033[K", (known ? window.ws_col : DEFAULT_COLUMNS) - 1, text);
        bar.drawn = true;
    }
    free(text);
}

static void show_progress(void *context, const char *unit, double done, double total)
{
    (void)context;
    pthread_mutex_lock(&lock);
    const double now = sw_seconds();
    /* Another unit, or a long step back, is a new phase; threads may report a little late. */
    if (!bar.unit || strcmp(unit, bar.unit) != 0 || done < bar.last_done / 2) {
        if (!bar.unit)
            bar.next_draw = now + (bar.in_log ? bar.log_seconds : FIRST_DRAW_SECONDS);
        bar.unit = unit;
        bar.first_done = done;
        bar.started = now;
    } else if (now >= bar.next_draw && now > bar.started) {
        draw(done, total, (done - bar.first_done) / (now - bar.started));
        bar.next_draw = now + (bar.in_log ? bar.log_seconds : REDRAW_SECONDS);
    }
    bar.last_done = done;
    pthread_mutex_unlock(&lock);
}

void sw_console_open(const char *name)
{
    program_name = name;
}

const sw_observer *sw_console_observer(sw_severity least_severe)
{
    static sw_observer observer = {.message = show_message, .context = &shown_down_to};
    const char *terminal = getenv("TERM"), *seconds = getenv("SW_PROGRESS_SECONDS");
    shown_down_to = least_severe;
    bar.in_log = !isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0);
    bar.log_seconds = seconds && *seconds ? strtod(seconds, NULL) : LOG_SECONDS;
    if (least_severe >= (bar.in_log ? SW_DETAIL : SW_WARNING))
        observer.progress = show_progress;
    remarks_down_to = observer.progress ? SW_DETAIL : least_severe;
    return &observer;
}

const sw_observer *sw_console_remarks(void)
{
    static const sw_observer observer = {.message = show_message, .context = &remarks_down_to};
    return &observer;
}

void sw_console_error(const char *text)
{
    show_message(&shown_down_to, SW_FAULT, text);
}

void sw_console_erase_progress(void)
{
    pthread_mutex_lock(&lock);
    erase_bar();
    pthread_mutex_unlock(&lock);
}
