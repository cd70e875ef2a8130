#!/bin/sh
# usage: refresh.sh SOURCE DB.swdb [SW-MKDB-OPTION...]
#
# Bring DB.swdb up to date with SOURCE, the URL or path of a FASTA file, of NCBI's list of a BLAST
# database's volumes (nr-prot-metadata.json), or of such a database in one archive (pdbaa.tar.gz).
# It prints one line, and unless it exits 0, DB.swdb is as it was. See docs/databases.md.
set -eu
: "${MAX_SHRINK:=5}"  # the loss of residues, in percent, that is taken for a cut download
: "${KEEP_DAYS:=7}"   # the longest time that a search may go on reading a replaced file
: "${KEEP_COPIES:=3}" # the most replaced files to keep
: "${RETRIES:=3}"     # of each download
: "${TAXDUMP:=}"      # the URL of NCBI's taxdump.tar.gz, to fetch for each build

fail() { echo "$0: $*" >&2 && exit 1; }
[ $# -ge 2 ] || { echo "usage: $0 SOURCE DB.swdb [SW-MKDB-OPTION...]" >&2 && exit 2; }
[ "$KEEP_COPIES" -ge 1 ] || fail "KEEP_COPIES takes a number from 1 up"
source=$1
db=$(realpath -m -- "$2")
shift 2
store=$db.downloads # each file is named by its version
work=$db.work
case " $* " in *" --verbose "*) verbose=--verbose ;; *) verbose= ;; esac

# ---- Downloading ----

# A transfer that stalls must end, or its lock would keep out every later run.
transfer() {
    curl --fail --silent --show-error --location --globoff --retry "$RETRIES" \
        --speed-limit 1 --speed-time 300 "$@"
}

digest() { md5sum | cut -c1-32; }

# Print a small file, or nothing if the server has none. Any other fault is a failure.
published() {
    status=0
    answer=$(transfer --max-filesize 20M --write-out '%{http_code}' --output "$work/small" "$1" \
        2>"$work/error") || status=$?
    case $status:$answer in
    0:*) tr -d '\r' <"$work/small" ;;
    22:40[0-6] | 22:410 | 37:* | 63:* | 78:*) ;;
    *) fail "$1: $(cat "$work/error")" ;;
    esac
}

# Print the MD5 or SHA-256 sum that is published beside a URL, if there is one.
checksum_of() {
    case $1 in *\?*) return ;; esac # a query has no neighbours
    name=${1##*/}
    for list in "$name.md5" "$name.sha256" RELEASE.metalink md5checksums.txt; do
        published "${1%/*}/$list" >"$work/list"
        case $list in
        "$name".*) sed -n '1{s/.*= //;s/[[:space:]].*//;p}' "$work/list" ;;
        *.metalink)
            tr -d '\n' <"$work/list" | sed 's/<file /\n/g' | grep -F "name=\"$name\"" |
                sed -n 's/.*<hash type="md5">\([^<]*\).*/\1/p'
            ;;
        *) awk -v name="$name" '$2 == name || $2 == "./" name { print $1 }' "$work/list" ;;
        esac | tr A-F a-f | grep -Ex -m 1 '([0-9a-f]{32}){1,2}' && return
    done
    return 0
}

# Print a word that changes with the file: its checksum, or else a digest of its date and tag.
version_of() {
    sum=$(checksum_of "$1")
    [ -z "$sum" ] || { echo "$sum" && return; }
    marks=$(transfer --head "$1" 2>/dev/null |
        awk '/^HTTP/ { marks = "" } tolower($1) ~ /^(etag|last-modified|content-length):/ {
            marks = marks tolower($0) } END { print marks }')
    case $1 in file:*) marks= ;; esac
    case $marks in *etag:* | *last-modified:*) kind=dated ;; *) kind=unknown ;; esac
    echo "$kind-$(echo "$1 $marks" | digest)"
}

# download VERSION URL FILE. Not piped into sw-mkdb, which would not learn that curl had failed.
download() {
    [ -z "$verbose" ] || echo "$0: downloading ${2##*/}" >&2
    tries=0
    until transfer --output "$work/download" "$2"; do
        case $? in 18 | 52 | 56 | 92) ;; *) tries=$RETRIES ;; esac # curl does not retry a cut one
        [ $((tries += 1)) -le "$RETRIES" ] || fail "${2##*/}: the download failed"
    done
    case ${#1} in 32) checker=md5sum ;; 64) checker=sha256sum ;; *) checker= ;; esac
    [ -z "$checker" ] || [ "$("$checker" <"$work/download")" = "$1  -" ] ||
        fail "${2##*/}: does not have its published checksum; try again later"
    mv -f "$work/download" "$3"
}

# Print the version and the URL of each file of the source. Volumes come from the list's own
# folder, so that a mirror serves.
list_source() {
    echo "$source" >"$work/urls"
    case $source in *-metadata.json)
        transfer --output "$work/metadata" "$source" || fail "${source##*/}: the download failed"
        grep -Eo '[A-Za-z0-9_.+-]+\.tar\.gz"' "$work/metadata" | tr -d '"' | sort -u |
            while read -r volume; do echo "${source%/*}/$volume"; done >"$work/urls"
        [ -s "$work/urls" ] || fail "${source##*/}: lists no .tar.gz volumes"
        ;;
    esac
    while read -r url; do
        version=$(version_of "$url")
        echo "$version $url"
    done <"$work/urls"
}

# Make the store hold the listed files and no others.
fill_store() {
    mkdir -p "$store"
    for file in "$store"/*; do
        [ "${file##*/}" = built ] || grep -q "^${file##*/} " "$work/listed" || rm -f "$file"
    done
    while read -r version url; do
        [ -e "$store/$version" ] || download "$version" "$url" "$store/$version"
    done <"$work/listed"
    [ "$(wc -l <"$work/listed")" -gt 1 ] || return 0
    list_source >"$work/listed-again"
    cmp -s "$work/listed" "$work/listed-again" ||
        fail "${source##*/}: a release was published during the download; run again"
}

# unpack ARCHIVE FOLDER
unpack() {
    mkdir -p "$2"
    tar -xzf "$1" -C "$2" --no-same-owner || { rm -f "$1" && fail "cannot unpack into $2"; }
}

# Print the path of the unpacked database: the one with the archive's name, or else the only one.
unpacked_database() {
    name=$(echo "$1" | sed -E 's/(\.[0-9]{2,3})?\.tar\.gz$//')
    for pattern in "$name.[pn]al" "$name.[pn]in" '*.[pn]al' '*.[pn]in'; do
        found=$(find "$work/volumes" -name "$pattern" ! -name '.*')
        [ -z "$found" ] || break
    done
    [ -f "$found" ] || fail "$1: holds no BLAST database named $name, nor just one of another name"
    case $found in *.00.?in | *.000.?in) fail "$1: has a first volume, but no alias" ;; esac
    echo "$found"
}

# ---- The run ----

# One refresh at a time, so that fixed names are safe and a killed run's files get reused. Locks may
# not reach between hosts: run this on one.
exec 9>"$db.lock"
flock -n 9 || fail "another refresh of $db is running"
building=
clean_up() {
    rm -rf "$work" "$db.next" "$store"/unknown-*
    [ -z "$building" ] || rm -f "$store"/dated-* # no checksum has vouched for these
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM
clean_up
mkdir "$work"
for retired in "$db".retired-??????; do
    [ ! -e "$retired" ] || find "$retired" -ctime +"$((KEEP_DAYS - 1))" -delete
done

case $source in
*.[0-9][0-9].tar.gz | *.[0-9][0-9][0-9].tar.gz)
    fail "${source##*/}: is one volume of many; name their list, such as nr-prot-metadata.json"
    ;;
*://*) ;;
*-metadata.json | *.tar.gz)
    source=file://$(realpath -m -- "$source" | sed 's/%/%25/g; s/ /%20/g; s/#/%23/g; s/?/%3F/g')
    ;;
esac

# All that a build depends on: the source, the program, its options and the files that they name.
describe_build() {
    cat "$work/listed"
    sw-mkdb --version
    printf '%s\n' "$TAXDUMP" "$@"
    for word; do
        for file in "${word#--*=}" "${word#--*=}"/*.dmp; do
            [ ! -f "$file" ] || stat -L -c '%s %z' -- "$file"
        done
    done
}

# The first page of a database stands for all its content.
describe_result() { echo "$build $(head -c 4096 "$1" | digest)"; }

input=$source
build=
archive=
case $source in *://*)
    list_source >"$work/listed"
    grep -q '^unknown-' "$work/listed" || build=$(describe_build "$@" | digest)
    if [ -n "$build" ] && [ -e "$db" ] &&
        [ "$(cat "$store/built" 2>/dev/null)" = "$(describe_result "$db")" ] &&
        sw-inspect ${verbose:+"$verbose"} --verify "$db" >/dev/null; then
        echo "$db: unchanged"
        exit 0
    fi
    fill_store
    while read -r version url; do
        input=$store/$version
        case $url in *.tar.gz)
            unpack "$input" "$work/volumes"
            archive=${url##*/}
            ;;
        esac
    done <"$work/listed"
    [ -z "$archive" ] || input=$(unpacked_database "$archive")
    ;;
esac

if [ -n "$TAXDUMP" ]; then
    version=$(version_of "$TAXDUMP")
    download "$version" "$TAXDUMP" "$work/taxdump.tar.gz"
    unpack "$work/taxdump.tar.gz" "$work/taxdump"
    set -- --taxonomy "$work/taxdump" "$@"
fi

# Building over a second name of the old file compares with it and keeps its title and taxa, while
# searches still see $db. sw-mkdb refuses volumes that are not of one release.
[ ! -e "$db" ] || ln "$db" "$db.next"
building=yes
sw-mkdb --if-changed --max-shrink "$MAX_SHRINK" "$@" -o "$db.next" -- "$input"
building=
rm -rf "$work/volumes"
[ -z "$build" ] || describe_result "$db.next" >"$store/built"
if cmp -s "$db" "$db.next"; then
    echo "$db: unchanged"
    exit 0
fi
sw-inspect ${verbose:+"$verbose"} --verify "$db.next" >/dev/null

outcome="built afresh"
if [ -e "$db" ] && TMPDIR=${TMPDIR:-$work} sw-inspect --diff "$db" "$db.next" >"$work/changes"; then
    outcome="$(grep -vc '^section' "$work/changes" || :) ids differ; see $db.changes"
    mv -f "$work/changes" "$db.changes"
else
    rm -f "$db.changes"
fi

# On NFS, searches on other hosts lose a file once it has no name, so replaced files keep one.
[ ! -e "$db.previous" ] || mv -f "$db.previous" "$(mktemp "$db.retired-XXXXXX")"
[ ! -e "$db" ] || ln "$db" "$db.previous"
stat --printf '%.9Y %n\0' "$db".retired-?????? 2>/dev/null | sort -znr |
    tail -zn +"$KEEP_COPIES" | cut -zd ' ' -f 2- | xargs -0 rm -f
mv -f "$db.next" "$db"
echo "$db: $outcome"
