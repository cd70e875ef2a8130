#!/bin/sh
# usage: refresh.sh SOURCE DB.swdb [SW-MKDB-OPTION...]
#
# Bring DB.swdb up to date with SOURCE, the URL or path of a FASTA file. It prints one line, and
# unless it exits 0, DB.swdb is as it was. MAX_SHRINK (default 5) is the loss of residues, in
# percent, that is taken for a cut download. KEEP_DAYS (default 7) is the longest time that a search
# may go on reading a replaced file.
set -eu
[ $# -ge 2 ] || { echo "usage: $0 SOURCE DB.swdb [SW-MKDB-OPTION...]" >&2 && exit 2; }
source=$1
db=$(realpath -m -- "$2")
shift 2

# One refresh at a time, so that fixed names are safe and a killed run's files get reused. Locks may
# not reach between hosts: run this on one.
exec 9>"$db.lock"
flock -n 9 || { echo "$0: another refresh of $db is running" >&2 && exit 1; }
clean_up() { rm -f "$db.download" "$db.next" "$db.next-changes"; }
trap clean_up EXIT
trap 'exit 1' HUP INT TERM
clean_up
for retired in "$db".retired-??????; do
    [ ! -e "$retired" ] || find "$retired" -ctime +"$((${KEEP_DAYS:-7} - 1))" -delete
done

case $source in
*://*)
    # Not piped into sw-mkdb, which would not learn that curl had failed.
    curl --fail --silent --show-error --location --retry 3 --output "$db.download" "$source"
    source=$db.download
    ;;
esac

# Building over a second name of the old file compares with it and keeps its title and taxa, while
# searches still see $db.
[ ! -e "$db" ] || ln "$db" "$db.next"
sw-mkdb --if-changed --max-shrink "${MAX_SHRINK:-5}" "$@" -o "$db.next" -- "$source"
if cmp -s "$db" "$db.next"; then
    echo "$db: unchanged"
    exit 0
fi
sw-inspect --verify "$db.next" >/dev/null

outcome="built afresh"
if [ -e "$db" ] && sw-inspect --diff "$db" "$db.next" >"$db.next-changes"; then
    outcome="$(grep -vc '^section' "$db.next-changes" || :) ids differ; see $db.changes"
    mv -f "$db.next-changes" "$db.changes"
else
    rm -f "$db.changes"
fi

# On NFS, searches on other hosts lose a file once it has no name, so replaced files keep one.
[ ! -e "$db.previous" ] || mv -f "$db.previous" "$(mktemp "$db.retired-XXXXXX")"
[ ! -e "$db" ] || ln "$db" "$db.previous"
mv -f "$db.next" "$db"
echo "$db: $outcome"
