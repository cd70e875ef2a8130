#!/bin/sh
# The wheel installs this under the name of each program. It starts the one that lies in the package,
# beside the library, and does so without Python, which would take longer than a small search.
sw_self=$0
[ ! -L "$sw_self" ] || sw_self=$(readlink -f -- "$sw_self")
case $sw_self in
*/*) sw_prefix=${sw_self%/*}/.. ;;
*) sw_prefix=.. ;;
esac
for sw_site in "$sw_prefix"/lib*/python*/*-packages "$sw_prefix"/lib/python "$sw_prefix"; do
    if [ -d "$sw_site/swsearch-@VERSION@.dist-info" ]; then
        exec "$sw_site/swsearch/bin/${sw_self##*/}" "$@"
    fi
done
echo "$0: the package swsearch @VERSION@ is not installed under $sw_prefix; install it again" >&2
exit 127
