/* Files for the C tests, in a folder of their own that goes when the program ends. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"
#include "tests/check.h"

static char *folder_path;

static inline int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *at)
{
    (void)about, (void)kind, (void)at;
    return remove(path);
}

static inline void remove_folder(void)
{
    (void)nftw(folder_path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static inline void enter_empty_folder(void)
{
    char *pattern;
    CHECK(asprintf(&pattern, "%s/sw-test-XXXXXX", sw_temporary_directory()) > 0);
    CHECK(mkdtemp(pattern) && (folder_path = realpath(pattern, NULL)));
    free(pattern);
    CHECK(chdir(folder_path) == 0 && atexit(remove_folder) == 0);
}

/* Hidden ones included. */
static inline int count_entries(const char *directory)
{
    DIR *listing = opendir(directory);
    CHECK(listing);
    int count = -2;
    while (readdir(listing))
        count++;
    CHECK(closedir(listing) == 0);
    return count;
}

/* In place, as cp does it. */
static inline void write_file(const char *path, const void *bytes, size_t size)
{
    const sw_file file = {open(path, O_WRONLY | O_CREAT, DEFFILEMODE), path};
    CHECK_OK(sw_write_at(file, bytes, size, 0, &check_error));
    CHECK(ftruncate(file.fd, (off_t)size) == 0 && close(file.fd) == 0);
}

static inline void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

static inline sw_buffer read_file(const char *path)
{
    sw_file file;
    struct stat about;
    CHECK_OK(sw_open_input(path, &file, &check_error));
    CHECK(fstat(file.fd, &about) == 0);
    sw_buffer content = {0};
    CHECK_OK(sw_buffer_reserve(&content, (size_t)about.st_size, &check_error));
    content.size = (size_t)about.st_size;
    CHECK_OK(sw_read_at(file, content.data, content.size, 0, &check_error));
    CHECK(close(file.fd) == 0);
    return content;
}

static inline bool file_holds(const char *path, const void *bytes, size_t size)
{
    sw_buffer content = read_file(path);
    const bool same = content.size == size && (size == 0 || memcmp(content.data, bytes, size) == 0);
    sw_buffer_free(&content);
    return same;
}
