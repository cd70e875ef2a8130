#include "search/feed.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "format/base/file.h"

enum {
    FIRST_READ_AHEAD = 1 << 18, /* residues, until the engine has said what it wants */
    GROUP_FOOTPRINT = 128 << 20,
    PATIENCE_NS = 100 * 1000 * 1000,
    SECOND_NS = 1000 * 1000 * 1000,
};

struct sw_feed {
    const char *path;
    sw_fasta_options options;
    const sw_query_setup *setup;
    bool may_block;
    pthread_t thread;

    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t changed;
    sw_query_list waiting;
    uint64_t read_ahead, residues_read, faults;
    double share_read;
    bool reading; /* the thread may be blocked, and is not using `setup` */
    bool ended, closing, abandoned;
    sw_status status;
    sw_error error;
};

static void release(sw_feed *feed)
{
    sw_query_list_free(&feed->waiting);
    sw_error_clear(&feed->error);
    pthread_cond_destroy(&feed->changed);
    pthread_mutex_destroy(&feed->lock);
    free(feed);
}

static bool is_full(const sw_feed *feed)
{
    return feed->waiting.residues >= feed->read_ahead || feed->waiting.footprint >= GROUP_FOOTPRINT;
}

static bool is_ready(const sw_feed *feed)
{
    return feed->ended || is_full(feed) || (feed->options.interactive && feed->waiting.first);
}

static sw_status stop_reading(sw_feed *feed)
{
    pthread_mutex_lock(&feed->lock);
    feed->reading = false;
    const bool closing = feed->closing;
    pthread_mutex_unlock(&feed->lock);
    return closing ? SW_ESTOPPED : SW_OK;
}

/* Add a query, and wait until there is room for another. */
static sw_status hand_in(sw_feed *feed, sw_query *query, double share_read)
{
    pthread_mutex_lock(&feed->lock);
    sw_query_list_push(&feed->waiting, query);
    feed->residues_read += query->record.length;
    feed->share_read = share_read;
    if (is_ready(feed))
        pthread_cond_broadcast(&feed->changed);
    while (is_full(feed) && !feed->closing)
        pthread_cond_wait(&feed->changed, &feed->lock);
    const bool closing = feed->closing;
    feed->reading = !closing;
    pthread_mutex_unlock(&feed->lock);
    return closing ? SW_ESTOPPED : SW_OK;
}

static sw_status read_queries(sw_feed *feed, sw_fasta *fasta, sw_error *err)
{
    for (;;) {
        const sw_record *record;
        SW_TRY(sw_fasta_next(fasta, &record, err));
        if (!record)
            return SW_OK;
        SW_TRY(stop_reading(feed));
        sw_query *query;
        const sw_status status = sw_query_new(feed->setup, record, &query, err);
        if (status == SW_EINPUT)
            return sw_fail(err, status, "%s:%" PRIu64 ": %s", sw_input_name(feed->path),
                           sw_fasta_line(fasta), sw_error_text(err));
        SW_TRY(status);
        SW_TRY(hand_in(feed, query, sw_fasta_share_read(fasta)));
    }
}

static void *run_reader(void *argument)
{
    sw_feed *feed = argument;
    sw_fasta *fasta;
    sw_error err = {0};
    uint64_t faults = 0;
    sw_status status = sw_fasta_open(feed->path, &feed->options, &fasta, &err);
    if (status == SW_OK) {
        status = read_queries(feed, fasta, &err);
        faults = sw_fasta_faults(fasta);
        sw_fasta_close(fasta);
    }
    pthread_mutex_lock(&feed->lock);
    feed->status = status;
    sw_error_move(&feed->error, &err);
    feed->faults = faults;
    feed->share_read = 1;
    feed->reading = false;
    feed->ended = true;
    const bool abandoned = feed->abandoned;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    if (abandoned)
        release(feed);
    return NULL;
}

sw_status sw_feed_open(const char *path, const sw_fasta_options *options,
                       const sw_query_setup *setup, sw_feed **out, sw_error *err)
{
    *out = NULL;
    sw_feed *feed = malloc(sizeof *feed);
    if (!feed)
        return sw_out_of_memory(err);
    *feed = (sw_feed){
        .path = path,
        .options = *options,
        .setup = setup,
        .may_block = !sw_is_plain_file(path),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .read_ahead = FIRST_READ_AHEAD,
        .reading = true,
    };
    const int code = pthread_create(&feed->thread, NULL, run_reader, feed);
    if (code != 0) {
        release(feed);
        return sw_fail(err, SW_ENOMEM, "cannot start a thread: %s", strerror(code));
    }
    *out = feed;
    return SW_OK;
}

static void wait_for_group(sw_feed *feed)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + PATIENCE_NS) / SECOND_NS;
    deadline.tv_nsec = (deadline.tv_nsec + PATIENCE_NS) % SECOND_NS;
    for (int code = 0; code == 0 && !is_ready(feed);)
        code = feed->may_block
                   ? pthread_cond_clockwait(&feed->changed, &feed->lock, CLOCK_MONOTONIC, &deadline)
                   : pthread_cond_wait(&feed->changed, &feed->lock);
}

static void cut_group(sw_feed *feed, sw_group_sizes sizes, sw_query_list *group)
{
    sw_query_list *waiting = &feed->waiting;
    const uint64_t left = feed->ended && waiting->residues > 2 * sizes.last ? sizes.last : 0;
    while (waiting->residues > left &&
           (!group->first || group->residues + waiting->first->record.length <= sizes.usual))
        sw_query_list_push(group, sw_query_list_pop(waiting));
}

sw_status sw_feed_take(sw_feed *feed, sw_group_sizes sizes, sw_group *out, sw_error *err)
{
    *out = (sw_group){0};
    pthread_mutex_lock(&feed->lock);
    feed->read_ahead = SW_MAX(sizes.usual + sizes.last, 1);
    pthread_cond_broadcast(&feed->changed);
    wait_for_group(feed);
    const sw_status status = feed->status;
    if (status == SW_OK) {
        cut_group(feed, sizes, &out->queries);
        out->last = feed->ended && !feed->waiting.first;
        if (feed->share_read > 0)
            out->residues_in_all = (double)feed->residues_read / feed->share_read;
        pthread_cond_broadcast(&feed->changed);
    } else {
        sw_error_move(err, &feed->error);
    }
    pthread_mutex_unlock(&feed->lock);
    return status;
}

uint64_t sw_feed_faults(sw_feed *feed)
{
    pthread_mutex_lock(&feed->lock);
    const uint64_t faults = feed->faults;
    pthread_mutex_unlock(&feed->lock);
    return faults;
}

void sw_feed_close(sw_feed *feed)
{
    if (!feed)
        return;
    const pthread_t thread = feed->thread;
    pthread_mutex_lock(&feed->lock);
    const bool abandoned = feed->may_block && feed->reading;
    feed->closing = true;
    feed->abandoned = abandoned;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    if (abandoned)
        pthread_detach(thread);
    else if (pthread_join(thread, NULL) == 0)
        release(feed);
}

bool sw_is_plain_file(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}
