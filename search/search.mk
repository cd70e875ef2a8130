library_sources += search/database.c
library_sources += search/pair_search.c
library_sources += search/pipeline.c
library_sources += search/query_queue.c search/query_queue.h
library_sources += search/query_reader.c search/query_reader.h
library_sources += search/result_queue.c search/result_queue.h
library_sources += search/searcher.c search/searcher.h
library_sources += search/swsearch.h
library_sources += search/trace_queue.c search/trace_queue.h
library_sources += search/align/align.c search/align/align.h
library_sources += search/align/alignment.c search/align/alignment.h
library_sources += search/align/boxes.c search/align/boxes.h
library_sources += search/align/culling.c search/align/culling.h
library_sources += search/align/early_start.c search/align/early_start.h
library_sources += search/align/filters.c search/align/filters.h
library_sources += search/align/frames.c search/align/frames.h
library_sources += search/align/hits.c search/align/hits.h
library_sources += search/align/lca.c search/align/lca.h
library_sources += search/align/mask_bound.c search/align/mask_bound.h
library_sources += search/align/near_copies.c search/align/near_copies.h
library_sources += search/align/pair_aligner.c
library_sources += search/align/prepare.c search/align/prepare.h
library_sources += search/align/select.c search/align/select.h
library_sources += search/align/split.c search/align/split.h
library_sources += search/align/traceback.c search/align/traceback.h
library_sources += search/align/used_anchors.c search/align/used_anchors.h
library_sources += search/cluster/clustering.c
library_sources += search/cluster/compare.c search/cluster/compare.h
library_sources += search/cluster/components.c search/cluster/components.h
library_sources += search/cluster/files.c search/cluster/files.h
library_sources += search/cluster/greedy.c search/cluster/greedy.h
library_sources += search/cluster/link_reader.c search/cluster/link_reader.h
library_sources += search/cluster/links.c search/cluster/links.h
library_sources += search/cluster/part_file.c search/cluster/part_file.h
library_sources += search/cluster/rules.c search/cluster/rules.h
library_sources += search/cluster/sequences.c search/cluster/sequences.h
library_sources += search/cluster/split.c search/cluster/split.h
library_sources += search/cluster/write.c search/cluster/write.h
library_sources += search/iterate/inclusion.c search/iterate/inclusion.h
library_sources += search/iterate/iteration.c search/iterate/iteration.h
library_sources += search/iterate/rounds.c search/iterate/rounds.h
library_sources += search/plan/candidates.c search/plan/candidates.h
library_sources += search/plan/cutoffs.c search/plan/cutoffs.h
library_sources += search/plan/masks.c search/plan/masks.h
library_sources += search/plan/modes.c search/plan/modes.h
library_sources += search/plan/options.c search/plan/options.h
library_sources += search/plan/plan.c search/plan/plan.h
library_sources += search/query/anchors.h
library_sources += search/query/ends.c search/query/ends.h
library_sources += search/query/hit_list.c search/query/hit_list.h
library_sources += search/query/own_cutoffs.c search/query/own_cutoffs.h
library_sources += search/query/query.c search/query/query.h
library_sources += search/rank/rank.c search/rank/rank.h
library_sources += search/report/blast_sam.c
library_sources += search/report/cigar.c
library_sources += search/report/columns.c
library_sources += search/report/diamond.c
library_sources += search/report/fields.c
library_sources += search/report/format.h
library_sources += search/report/hmmer.c
library_sources += search/report/html.c
library_sources += search/report/json.c
library_sources += search/report/msa.c
library_sources += search/report/paf.c
library_sources += search/report/pairwise.c
library_sources += search/report/picture.c search/report/picture.h
library_sources += search/report/report.c
library_sources += search/report/sam.c
library_sources += search/report/table.c
library_sources += search/report/xml.c
library_sources += search/scan/copy_plan.c search/scan/copy_plan.h
library_sources += search/scan/costs.h
library_sources += search/scan/device.c search/scan/device.h
library_sources += search/scan/early_floors.c search/scan/early_floors.h
library_sources += search/scan/engine.h
library_sources += search/scan/late_pairs.c search/scan/late_pairs.h
library_sources += search/scan/near_queries.c search/scan/near_queries.h
library_sources += search/scan/near_subjects.c search/scan/near_subjects.h
library_sources += search/scan/pairs.c search/scan/pairs.h
library_sources += search/scan/kmer_search.c search/scan/kmer_search.h
library_sources += search/scan/look_ahead.c search/scan/look_ahead.h
library_sources += search/scan/query_window.c search/scan/query_window.h
library_sources += search/scan/forecast.c search/scan/forecast.h
library_sources += search/scan/scanner.c search/scan/scanner.h
library_sources += search/scan/scorer.c search/scan/scorer.h
library_sources += search/scan/segment_passes.c search/scan/segment_passes.h
library_sources += search/scan/known_pairs.c search/scan/known_pairs.h
library_sources += search/scan/plain_scan.c search/scan/plain_scan.h
library_sources += search/scan/self_search.c search/scan/self_search.h
library_sources += search/scan/self_search_state.h
library_sources += search/scan/shortcuts.c search/scan/shortcuts.h
library_sources += search/scan/word_bound.c search/scan/word_bound.h
library_sources += search/scan/word_index.c search/scan/word_index.h
library_sources += search/scan/words.c search/scan/words.h
library_sources += search/scan/cpu/chunks.c search/scan/cpu/chunks.h
library_sources += search/scan/cpu/engine.c
library_sources += search/scan/cpu/inter_query.c search/scan/cpu/inter_query.h
library_sources += search/scan/cpu/worker.c search/scan/cpu/worker.h
library_sources += search/scan/identity/candidates.c search/scan/identity/candidates.h
library_sources += search/scan/identity/filter.c search/scan/identity/filter.h
library_sources += search/scan/identity/index.c search/scan/identity/index.h
library_sources += search/scan/identity/lemma.c search/scan/identity/lemma.h
library_sources += search/scan/identity/plan.c search/scan/identity/plan.h
library_sources += search/scan/identity/round.h
library_sources += search/scan/identity/scores.c search/scan/identity/scores.h
library_sources += search/score/builtin.c
library_sources += search/score/composition.c search/score/composition.h
library_sources += search/score/matrix.c search/score/matrix.h
library_sources += search/score/scoring.c search/score/scoring.h
library_sources += search/score/statistics.c search/score/statistics.h
library_sources += search/score/ungapped.c search/score/ungapped.h
library_sources += search/score/pssm/estimate.c
library_sources += search/score/pssm/formats.h
library_sources += search/score/pssm/pssm.c search/score/pssm/pssm.h
library_sources += search/score/pssm/read_alignment.c
library_sources += search/score/pssm/read_pssm.c
library_sources += search/score/pssm/reader.c search/score/pssm/reader.h
library_sources += search/score/pssm/writer.c search/score/pssm/writer.h
library_sources += search/shards/container.c search/shards/container.h
library_sources += search/shards/parts.c search/shards/parts.h
library_sources += search/shards/round_file.c search/shards/round_file.h
library_sources += search/subjects/batches.c search/subjects/batches.h
library_sources += search/subjects/copies.c search/subjects/copies.h
library_sources += search/subjects/copy_finder.c search/subjects/copy_finder.h
library_sources += search/subjects/segments.c search/subjects/segments.h
library_sources += search/subjects/subject_set.c search/subjects/subject_set.h

# The fixed part of the format html, as a C string. In page.html, a comment that names another of
# these files stands for it.
page_parts = page.html page.css elements.js alignment.js table.js queries.js
page_sources = $(page_parts:%=search/report/page/%)
EXTRA_DIST += $(page_sources)
CLEANFILES += search/report/page.inc
search/report/html.lo: search/report/page.inc
search/report/page.inc: $(page_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && (cd $(srcdir)/search/report/page && \
	sed $(foreach part,$(page_parts),-e '/^.. $(part) ..$$/r $(part)') page.html) >$@.html && \
	sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $@.html >$@.new && mv $@.new $@ && rm $@.html

# current:revision:age. Raise current and age with each release that adds to swsearch.h.
lib_LTLIBRARIES = libswsearch.la
libswsearch_la_SOURCES =
libswsearch_la_LIBADD = libsw.la
libswsearch_la_LIBTOOLFLAGS =
libswsearch_la_LDFLAGS = -version-info 2:0:1 -no-undefined

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = search/swsearch.pc

# The installed header stands alone.
nodist_include_HEADERS = include/swsearch.h
CLEANFILES += include/swsearch.h
include/swsearch.h: search/swsearch.h format/base/public.h
	$(AM_V_GEN)$(MKDIR_P) include && \
	sed -e '/^#include "format/ { r $(srcdir)/format/base/public.h' -e 'd; }' \
		$(srcdir)/search/swsearch.h >$@
