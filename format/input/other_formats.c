/* The first bytes of formats that users give by mistake, and the advice for each. */
#include "format/input/lines.h"

#include <string.h>

#define PIPE_IT(name, command)                                                                     \
    "this is " name " data, which is not read directly; unpack it through a pipe: '" command       \
    " FILE | ...', with - as the input"
#define CONVERT_IT(name) "this is " name ", not FASTA; convert it, or download the FASTA form"
#define SAVE_IT(name) "this is " name ", not FASTA; save it as plain text"

static const struct {
    const char *start;
    bool anywhere;
    const char *advice;
} signatures[] = {
    {"\xfd"
     "7zXZ",
     true, PIPE_IT("xz", "xz -dc")},
    {"\x04\x22\x4d\x18", true, PIPE_IT("lz4", "lz4 -dc")},
    {"\x1f\x9d", true, PIPE_IT("compress (.Z)", "gzip -dc")},
    {"7z\xbc\xaf", true, PIPE_IT("7-Zip", "7z e -so")},
    {"PK\x03\x04", true, PIPE_IT("zip (an archive or an office document)", "unzip -p")},
    {"\x89SWDB", true,
     "this is a database, which cannot be read compressed, joined to other data or through a pipe; "
     "give the path of the file itself"},
    {"<", false, "this is an HTML or XML page, not FASTA; the download probably failed"},
    {"{\\rtf", false, SAVE_IT("an RTF document")},
    {"\xd0\xcf\x11\xe0", false, SAVE_IT("an office document")},
    {"%PDF", false, SAVE_IT("a PDF document")},
    {"{", false, "this looks like JSON, not FASTA; the download probably failed"},
    {"version https://git-lfs", false, "this is a Git LFS pointer, not FASTA; run 'git lfs pull'"},
    {"LOCUS  ", false, CONVERT_IT("a GenBank file")},
    {"ID   ", false, CONVERT_IT("a UniProt or EMBL text file")},
    {"HEADER    ", false, CONVERT_IT("a PDB file")},
    {"# STOCKHOLM", false, CONVERT_IT("a Stockholm alignment")},
    {"CLUSTAL ", false, CONVERT_IT("a Clustal alignment")},
};

static bool contains(sw_line line, const char *bytes)
{
    return memmem(line.text, line.size, bytes, strlen(bytes)) != NULL;
}

const char *sw_other_format(sw_line line, bool on_top)
{
    for (size_t i = 0; i < SW_COUNT(signatures); i++) {
        const size_t size = strlen(signatures[i].start);
        if ((on_top || signatures[i].anywhere) && size <= line.size &&
            memcmp(line.text, signatures[i].start, size) == 0)
            return signatures[i].advice;
    }
    if (line.size > 9 && !memcmp(line.text, "BZh", 3) && !memcmp(line.text + 4, "1AY&SY", 6))
        return PIPE_IT("bzip2", "bzip2 -dc");
    if (contains(line, "\x1f\x8b\x08") || contains(line, "\x28\xb5\x2f\xfd"))
        return "compressed data starts in the middle of a line, as when a file without a final "
               "newline is joined to another; give the files one by one";
    if (on_top && line.hit_nul)
        return "NUL bytes: this is binary data or a damaged download, not FASTA; if it is a tar "
               "archive, unpack it first";
    return NULL;
}
