#include "search/align/split.h"

#include "format/seq/alphabet.h"

static void drop_first_column(sw_path *path)
{
    path->query_start += *path->steps != SW_STEP_SUBJECT;
    path->subject_start += *path->steps != SW_STEP_QUERY;
    path->steps++;
    path->length--;
}

/* Of the first column of `path`, which comes after a step of the kind `before`. */
static int32_t first_score(const sw_splitter *self, const sw_path *path, uint8_t before)
{
    const sw_profile *profile = &self->job->profile;
    if (*path->steps != SW_STEP_PAIR)
        return -profile->gap_extend - (*path->steps == before ? 0 : profile->gap_open);
    return sw_profile_row(profile, self->first_row + path->query_start)
        ->against[self->subject[path->subject_start]];
}

static bool first_is_masked(const sw_splitter *self, const sw_path *path)
{
    return self->job->masked && self->job->masked[self->first_row + path->query_start];
}

/* Take the next part off the alignment, and return its score, or 0 at the end. A part starts with a
 * pair that scores above 0, and ends where it first has its highest score. */
static int32_t cut_part(sw_splitter *self, sw_path *part)
{
    while (self->rest.length > 0 && first_score(self, &self->rest, SW_STEP_PAIR) <= 0)
        drop_first_column(&self->rest);
    *part = self->rest;
    int32_t score = 0, highest = 0;
    uint8_t before = SW_STEP_PAIR;
    for (sw_path at = self->rest;
         at.length > 0 && score >= 0 && highest - score <= self->rules->max_drop;) {
        score += first_score(self, &at, before);
        before = *at.steps;
        drop_first_column(&at);
        if (score > highest) {
            highest = score;
            self->rest = at;
        }
    }
    part->query_end = self->rest.query_start;
    part->subject_end = self->rest.subject_start;
    part->length -= self->rest.length;
    return highest;
}

/* Whether some stretch passes the cut-offs with masked letters scoring at most 0. Of a
 * minisatellite DUST masks only a few bases in each unit, so there each of its masks also has a
 * cost. */
static bool passes_mask(const sw_splitter *self, sw_path at)
{
    const int32_t cost = self->rules->masks_cost ? -self->job->profile.lowest : 0;
    int32_t stretch = 0; /* the best that ends here */
    bool in_mask = false;
    for (uint8_t before = SW_STEP_PAIR; at.length > 0 && stretch < self->least;
         drop_first_column(&at)) {
        const int32_t score = first_score(self, &at, before);
        const bool masked = *at.steps == SW_STEP_SUBJECT ? in_mask : first_is_masked(self, &at);
        stretch += masked ? SW_MIN(score, 0) - (in_mask ? 0 : cost) : score;
        stretch = SW_MAX(stretch, 0);
        in_mask = masked;
        before = *at.steps;
    }
    return stretch >= self->least;
}

static bool first_extends_word(const sw_splitter *self, const sw_path *path)
{
    if (*path->steps != SW_STEP_PAIR || first_is_masked(self, path))
        return false;
    const uint8_t base = self->job->plain.rows[self->first_row + path->query_start];
    const char letter = sw_residue_letter(base);
    return base == self->subject[path->subject_start] &&
           (letter == 'A' || letter == 'C' || letter == 'G' || letter == 'T');
}

static bool holds_word(const sw_splitter *self, sw_path at)
{
    uint64_t run = 0;
    for (; at.length > 0 && run < self->rules->word_size; drop_first_column(&at))
        run = first_extends_word(self, &at) ? run + 1 : 0;
    return run >= self->rules->word_size;
}

bool sw_next_part(sw_splitter *splitter, sw_path *part, int32_t *score)
{
    while ((*score = cut_part(splitter, part)) > 0)
        if (*score >= splitter->least && holds_word(splitter, *part) &&
            (!splitter->job->masked || passes_mask(splitter, *part)))
            return true;
    return false;
}
