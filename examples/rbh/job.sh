#!/bin/sh
# usage: job.sh [SEARCH-OPTION...]
#
# Reciprocal best hits between A.fasta and B.fasta, to rbh.tsv. An ordinary BLAST job.
set -eu
export LC_ALL=C

for set in A B; do
    makeblastdb -in $set.fasta -dbtype prot -out $set
done

blastp -query A.fasta -db B -out AB.tsv -evalue 1e-5 -max_target_seqs 10 -outfmt 6 -num_threads "$(nproc)" "$@"
blastp -query B.fasta -db A -out BA.tsv -evalue 1e-5 -max_target_seqs 10 -outfmt 6 -num_threads "$(nproc)" "$@"

# For each query, the first row with the highest bit score.
best() {
    sort -s -k1,1 -k12,12gr "$1" | awk -v OFS='\t' '!seen[$1]++ { print $1, $2 }'
}

best AB.tsv >AB.best
best BA.tsv >BA.best
awk 'FILENAME == "BA.best" { back[$1] = $2; next } back[$2] == $1' BA.best AB.best >rbh.tsv
