"""The keyword arguments. They are the programs' options, and None is the default of each."""

from typing import TypedDict

from ._values import (
    File,
    Files,
    Flag,
    Format,
    Ids,
    Integer,
    Percentage,
    Real,
    Shard,
    Size,
    Taxa,
    Text,
)


class _Reading(TypedDict, total=False):
    alphabet: Text
    keep_final_stop: Flag
    dot_as_stop: Flag


class DatabaseOptions(_Reading, total=False):
    """Of build_database(): see sw-mkdb(1)."""

    title: Text
    batch_size: Size
    skip_invalid: Flag
    taxon_map: File
    taxon: Integer
    taxonomy: File
    remove: File
    replace: Flag
    records_only: Flag
    max_shrink: Real
    if_changed: Flag
    memory: Size
    tmpdir: File
    threads: Integer


class SearcherOptions(_Reading, total=False):
    """Of Searcher(): where it runs, and how it reads a FASTA file. See sw-search(1)."""

    threads: Integer
    device: Text
    gpu_memory: Size
    cpu_memory: Size
    cpu_isa: Text
    scan: Text
    dash_as_unknown: Flag
    lenient: Flag


class SearchOptions(_Reading, total=False):
    """Of Searcher.search(): see sw-search(1), and for the last group swsearch(3)."""

    skip_invalid: Flag
    interactive: Flag
    outfmt: Format
    max_row_identity: Real

    mode: Text
    strand: Text
    query_gencode: Integer
    db_gencode: Integer
    sum_stats: Integer

    matrix: File
    match: Integer
    mismatch: Integer
    gap_open: Integer
    gap_extend: Integer
    comp_based_stats: Integer
    dbsize: Integer

    iterations: Integer
    inclusion_evalue: Real
    query_msa: File
    in_pssm: File
    out_pssm: File
    out_ascii_pssm: File
    pssm_after_last_round: Flag
    round: Integer
    round_file: File

    ids: Ids
    exclude_ids: Ids
    taxa: Taxa
    exclude_taxa: Taxa

    evalue: Real
    min_score: Integer
    max_hits: Integer
    keep_ties: Flag
    min_identity: Percentage
    min_query_cover: Percentage
    min_subject_cover: Percentage
    min_bits: Real
    top: Percentage
    max_hsps: Integer
    culling_limit: Integer
    order: Text
    no_self_hits: Flag
    all_scores: Flag

    shard: Shard
    merge: Files
    query_shard: Shard

    with_alignments: Flag
    with_rows: Flag
    with_letters: Flag
    with_taxa: Flag
    with_profile: Flag
    every_round: Flag
    hits_at_once: Size
    min_either_cover: Percentage
    min_length_ratio: Real
    max_overlap: Percentage
    min_query_length: Integer
    min_orf: Integer
    mates: File
    dash_as_unknown: Flag
    msa_query_row: Integer
    pseudocounts: Integer
    lenient: Flag
