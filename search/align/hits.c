#include "search/align/hits.h"

#include <math.h>
#include <string.h>

#include "search/align/alignment.h"
#include "search/align/boxes.h"
#include "search/align/early_start.h"
#include "search/align/filters.h"
#include "search/align/frames.h"
#include "search/rank/rank.h"

sw_entry *sw_entry_of(const sw_record *record, bool with_letters, sw_arena *arena)
{
    sw_entry *entry = sw_arena_take(arena, sizeof *entry);
    char *letters = with_letters ? sw_arena_take(arena, (size_t)record->length + 1) : NULL;
    if (!entry || (with_letters && !letters))
        return NULL;
    *entry = (sw_entry){.id = sw_arena_text(arena, record->header, record->id_length),
                        .header = sw_arena_text(arena, record->header, record->header_length),
                        .id_length = record->id_length,
                        .header_length = record->header_length,
                        .letters = letters,
                        .length = record->length};
    if (letters) {
        for (uint32_t i = 0; i < record->length; i++)
            letters[i] = sw_residue_letter(record->residues[i]);
        letters[record->length] = '\0';
    }
    return entry->id && entry->header ? entry : NULL;
}

/* ---- Taxa ---- */

static sw_status prepend_line(sw_buffer *lineage, const sw_taxon *taxon, sw_error *err)
{
    const size_t size = strlen(taxon->rank) + strlen(taxon->scientific_name) + 2;
    SW_TRY(sw_buffer_reserve(lineage, size, err));
    char *text = (char *)lineage->data;
    memmove(text + size, text, lineage->size);
    *stpcpy(stpcpy(stpcpy(text, taxon->rank), "\t"), taxon->scientific_name) = '\n';
    lineage->size += size;
    return SW_OK;
}

static sw_status describe_taxon(const sw_taxonomy *taxonomy, uint32_t id, sw_organism *out,
                                sw_buffer *lineage, sw_error *err)
{
    sw_taxon taxon;
    SW_TRY(sw_taxonomy_find(taxonomy, id, &taxon, err));
    *out =
        (sw_organism){id, taxon.scientific_name, taxon.common_name, "", "", "", "", "", taxon.rank};
    while (taxon.id) {
        if (!*out->blast_name)
            out->blast_name = taxon.blast_name;
        if (sw_taxon_has_rank(&taxon, "superkingdom"))
            out->superkingdom = taxon.scientific_name;
        if (sw_taxon_has_rank(&taxon, "kingdom"))
            out->kingdom = taxon.scientific_name;
        if (sw_taxon_has_rank(&taxon, "phylum"))
            out->phylum = taxon.scientific_name;
        SW_TRY(taxon.id == 1 ? SW_OK : prepend_line(lineage, &taxon, err));
        SW_TRY(sw_taxonomy_find(taxonomy, taxon.parent, &taxon, err));
    }
    return SW_OK;
}

sw_status sw_organism_of(const sw_taxonomy *taxonomy, uint32_t id, sw_arena *arena,
                         const sw_organism **out, sw_error *err)
{
    sw_organism *organism = sw_arena_take(arena, sizeof *organism);
    if (!organism)
        return sw_out_of_memory(err);
    sw_buffer lineage = {0};
    sw_status status = describe_taxon(taxonomy, id, organism, &lineage, err);
    if (status == SW_OK && lineage.size > 0 &&
        !(organism->lineage = sw_arena_text(arena, lineage.data, lineage.size)))
        status = sw_out_of_memory(err);
    sw_buffer_free(&lineage);
    *out = organism;
    return status;
}

static sw_status add_taxa(sw_hit *hit, sw_db_set_cursor *cursor, sw_arena *arena, sw_error *err)
{
    const uint32_t *ids;
    size_t count;
    const sw_taxonomy *taxonomy;
    SW_TRY(sw_db_set_taxa(cursor, hit->position, &ids, &count, &taxonomy, err));
    const sw_organism **list = sw_arena_take(arena, count * sizeof(const sw_organism *));
    if (!list)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        SW_TRY(sw_organism_of(taxonomy, ids[i], arena, &list[i], err));
    hit->taxa = list;
    hit->taxon_count = count;
    return SW_OK;
}

/* ---- Alignments ---- */

typedef struct {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_scored *candidates;
    sw_hit **hits;
    sw_arena *arenas;
    bool arena_for_each;
} hit_maker;

/* While a hit is made, the tracer's space holds one of these for each of its alignments. */
typedef struct {
    sw_rank_key rank;
    sw_alignment alignment;
} ranked;

static sw_alignment with_statistics(const sw_query *query, int32_t score, const sw_query_job *job,
                                    sw_frame subject)
{
    const sw_statistics *statistics = sw_job_cutoffs(query, job)->statistics;
    if (!statistics || query->cutoffs->all_scores)
        return (sw_alignment){.score = score, .bits = NAN, .evalue = NAN};
    return (sw_alignment){
        .score = score,
        .bits = sw_bit_score(statistics, score),
        .evalue = sw_evalue(statistics, score, job->profile.length, sw_frame_length(subject))};
}

/* Without alignments, a hit has the score of its best frames. */
static sw_status list_score(const sw_query *query, const sw_scored *candidate, sw_buffer *list,
                            sw_error *err)
{
    for (sw_frame_pair each = {0}; sw_next_frame_pair(query, candidate, &each);)
        if (each.best == candidate->score) {
            const ranked one = {.alignment =
                                    with_statistics(query, each.best, each.job, each.frame)};
            return sw_buffer_append(list, &one, sizeof one, err);
        }
    return SW_OK;
}

static sw_status list_alignments(const hit_maker *self, sw_tracer *tracer, sw_arena *arena,
                                 sw_error *err)
{
    const sw_query *query = self->query;
    for (const sw_traced *traced;;) {
        SW_TRY(sw_tracer_next(tracer, &traced, err));
        if (!traced)
            return SW_OK;
        sw_lengthened longer;
        if (query->cutoffs->options->early_start && query->scoring->mode.aligns_bases)
            SW_TRY(sw_start_early(tracer, &traced, &longer, err));
        const sw_box *box = traced->box;
        ranked one = {sw_alignment_rank(traced->score, box->frame_index,
                                        box->columns.start + traced->path.subject_end,
                                        box->rows.start + traced->path.query_end),
                      with_statistics(query, traced->score, box->job, box->frame)};
        SW_TRY(sw_describe_alignment(traced, &query->scoring->mode,
                                     self->aligning->output->with_rows, arena, &one.alignment,
                                     err));
        SW_TRY(sw_buffer_append(&tracer->space, &one, sizeof one, err));
    }
}

static int best_first(const void *left, const void *right)
{
    return sw_compare_ranks(&((const ranked *)left)->rank, &((const ranked *)right)->rank);
}

/* Move those of the best alignments that pass the filters to the front, and return their number. */
static size_t keep_passing(const sw_query *query, const sw_scored *candidate, ranked *list,
                           size_t count)
{
    const sw_search_options *options = query->cutoffs->options;
    /* The whole alignments of two proteins come from one box, in order. */
    if (count > 1 && (query->cutoffs->in_parts || sw_mode_has_dna(&query->scoring->mode)))
        qsort(list, count, sizeof *list, best_first);
    const uint64_t most = sw_filters_most_traced(options);
    size_t kept = 0;
    for (size_t i = 0; i < count && (most == 0 || i < most); i++)
        if (sw_filters_pass(options, &list[i].alignment, query->record.length, candidate->length))
            list[kept++] = list[i];
    return kept;
}

/* ---- Hits ---- */

/* A subject's header may end in spaces, which a query's never does. */
static bool is_self(const sw_record *subject, const sw_record *query)
{
    uint32_t end = subject->header_length;
    while (end > query->header_length && subject->header[end - 1] == ' ')
        end--;
    return end == query->header_length && memcmp(subject->header, query->header, end) == 0 &&
           memcmp(subject->residues, query->residues, query->length) == 0;
}

static sw_status make_hit(const hit_maker *self, const sw_scored *candidate, sw_tracer *tracer,
                          sw_arena *arena, sw_hit **out, sw_error *err)
{
    const sw_query *query = self->query;
    const sw_output_rules *output = self->aligning->output;
    *out = NULL;
    tracer->space.size = 0;
    SW_TRY(output->with_alignments ? list_alignments(self, tracer, arena, err)
                                   : list_score(query, candidate, &tracer->space, err));
    ranked *list = (ranked *)tracer->space.data;
    size_t count = tracer->space.size / sizeof *list;
    if (output->with_alignments)
        count = keep_passing(query, candidate, list, count);
    if (count == 0)
        return SW_OK;

    sw_record subject = {.header = ""};
    const bool may_be_self =
        query->cutoffs->options->no_self_hits && candidate->length == query->record.length;
    const sw_record_parts parts =
        (output->with_letters || may_be_self ? SW_READ_ALL : SW_READ_HEADER) |
        (candidate == query->candidates ? SW_READ_AFRESH : 0);
    if (!output->without_subjects || output->with_letters || may_be_self)
        SW_TRY(sw_db_set_read(tracer->cursor, candidate->position, parts, &subject, err));
    subject.length = candidate->length;
    if (may_be_self && is_self(&subject, &query->record))
        return SW_OK;

    sw_hit *hit =
        sw_arena_take(arena, sizeof *hit + count * (sizeof(sw_alignment) + sizeof(void *)));
    const sw_entry *entry = sw_entry_of(&subject, output->with_letters, arena);
    if (!hit || !entry)
        return sw_out_of_memory(err);
    sw_alignment *alignments = (sw_alignment *)(hit + 1);
    const sw_alignment **pointers = (const sw_alignment **)(alignments + count);
    for (size_t i = 0; i < count; i++) {
        alignments[i] = list[i].alignment;
        pointers[i] = &alignments[i];
    }
    *hit = (sw_hit){entry, candidate->position, pointers, .alignment_count = count};
    *out = hit;
    return output->with_taxa ? add_taxa(hit, tracer->cursor, arena, err) : SW_OK;
}

static sw_status visit_candidate(void *context, size_t index, sw_tracer *tracer, sw_error *err)
{
    const hit_maker *self = context;
    sw_arena *home = &self->arenas[self->arena_for_each ? index : tracer->worker];
    sw_arena arena = *home; /* a copy, as the other threads' lie in the same cache line */
    const sw_status status =
        make_hit(self, &self->candidates[index], tracer, &arena, &self->hits[index], err);
    *home = arena;
    return status;
}

static int by_subject_and_score(const void *left, const void *right)
{
    const sw_box *a = left, *b = right;
    return a->subject != b->subject ? SW_COMPARE(a->subject, b->subject)
                                    : SW_COMPARE(b->best, a->best);
}

/* With a limit on a pair's alignments, its best box may spare it the others. */
static void order_boxes(const sw_query *query, sw_boxes *boxes)
{
    if (sw_mode_has_dna(&query->scoring->mode) && query->cutoffs->options->max_hsps > 0)
        sw_array_sort(boxes, by_subject_and_score);
}

sw_status sw_list_boxes(const sw_aligning *aligning, const sw_query *query,
                        const sw_scored *candidates, size_t count, sw_boxes *boxes, sw_error *err)
{
    const bool is_unranked = query->scoring->mode.dna_queries && !query->candidates;
    if (is_unranked || (sw_frames_may_be_hidden(query) && sw_frames_are_short(query))) {
        sw_query complete;
        sw_status status = sw_list_all_frames(aligning, query, candidates, count, &complete, err);
        if (status == SW_OK)
            status = sw_find_boxes(aligning, &complete, candidates, count, boxes, err);
        sw_array_free(&complete.pairs);
        SW_TRY(status);
    } else {
        SW_TRY(sw_find_boxes(aligning, query, candidates, count, boxes, err));
    }
    order_boxes(query, boxes);
    return SW_OK;
}

/* Those of `count` subjects from `first` on, which are then numbered from `number` on. */
static sw_status copy_boxes(const sw_boxes *from, size_t first, size_t count, size_t number,
                            sw_boxes *to, sw_error *err)
{
    for (size_t i = 0; i < from->count && from->items[i].subject < first + count; i++) {
        if (from->items[i].subject < first)
            continue;
        SW_TRY(sw_array_push(to, err, from->items[i]));
        to->items[to->count - 1].subject = from->items[i].subject - first + number;
    }
    return SW_OK;
}

/* Those at the start may have been prepared. */
static sw_status gather_boxes(const sw_aligning *aligning, const sw_query *query,
                              const sw_scored *candidates, size_t count, sw_boxes *boxes,
                              sw_error *err)
{
    const sw_prepared *prepared = aligning->prepared;
    const size_t first =
        prepared ? ((uintptr_t)candidates - (uintptr_t)prepared->candidates) / sizeof *candidates
                 : 0;
    if (!prepared || first >= prepared->count)
        return sw_list_boxes(aligning, query, candidates, count, boxes, err);
    const size_t known = SW_MIN(count, prepared->count - first);
    sw_boxes rest = {0};
    sw_status status = sw_array_reserve(boxes, SW_MIN(known, prepared->boxes.count), err);
    if (status == SW_OK)
        status = copy_boxes(&prepared->boxes, first, known, 0, boxes, err);
    if (status == SW_OK && known < count)
        status = sw_list_boxes(aligning, query, candidates + known, count - known, &rest, err);
    if (status == SW_OK)
        status = copy_boxes(&rest, 0, count - known, known, boxes, err);
    sw_array_free(&rest);
    return status;
}

static sw_status gather_unculled(const sw_aligning *aligning, const sw_query *query,
                                 const sw_scored *candidates, size_t count, sw_culler *culler,
                                 sw_boxes *boxes, sw_error *err)
{
    const bool by_parts = culler && culler->rivals.count > 0 && sw_part_boxes_pay(query);
    SW_TRY((by_parts ? sw_find_part_boxes : gather_boxes)(aligning, query, candidates, count, boxes,
                                                          err));
    if (culler)
        SW_TRY(sw_cull_untraced(culler, aligning, candidates, count, boxes, err));
    if (!by_parts)
        return SW_OK;
    SW_TRY(sw_replace_part_boxes(aligning, query, candidates, count, boxes, err));
    order_boxes(query, boxes);
    return SW_OK;
}

sw_status sw_make_hits(const sw_aligning *aligning, const sw_query *query,
                       const sw_scored *candidates, size_t count, sw_culler *culler, sw_hit **hits,
                       sw_arena *arenas, size_t arena_count, sw_error *err)
{
    const bool traces = aligning->output->with_alignments;
    hit_maker self = {aligning, query, candidates, hits, arenas, arena_count == count};
    sw_boxes boxes = {0};
    const sw_trace_batch batch = {candidates,
                                  count,
                                  &boxes,
                                  .rows = traces ? query->record.length : 0,
                                  .in_input_order = query->cutoffs->all_scores,
                                  .threads = (unsigned)arena_count,
                                  .visit = visit_candidate,
                                  .context = &self,
                                  .parts =
                                      query->cutoffs->in_parts ? &query->cutoffs->parts : NULL};
    sw_status status =
        traces ? gather_unculled(aligning, query, candidates, count, culler, &boxes, err) : SW_OK;
    if (status == SW_OK)
        status = sw_trace_all(aligning, &batch, err);
    sw_array_free(&boxes);
    return status;
}
