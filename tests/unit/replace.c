/* Linked with --wrap=openat64, to play a file system without unnamed files. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "format/base/replace.h"
#include "tests/folder.h"

static bool only_named_files;

int real_openat(int directory, const char *path, int flags, mode_t mode) __asm__("__real_openat64");
int wrap_openat(int directory, const char *path, int flags, mode_t mode) __asm__("__wrap_openat64");

int wrap_openat(int directory, const char *path, int flags, mode_t mode)
{
    if (!only_named_files || (flags & O_TMPFILE) != O_TMPFILE)
        return real_openat(directory, path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}

static sw_replacement *begin(const char *path, const char *text)
{
    sw_replacement *file;
    CHECK_OK(sw_replace_begin(path, &file, &check_error));
    CHECK_EQUAL(write(sw_replace_fd(file), text, strlen(text)), strlen(text));
    return file;
}

static void commit(sw_replacement *file)
{
    CHECK_OK(sw_replace_commit(file, &check_error));
    sw_replace_close(file);
}

static bool holds(const char *path, const char *text)
{
    return file_holds(path, text, strlen(text));
}

static mode_t mode_of(const char *path)
{
    struct stat about;
    CHECK(lstat(path, &about) == 0);
    return about.st_mode;
}

static void only_a_commit_changes_the_file(void)
{
    write_text("a", "old");
    sw_replace_close(begin("a", "dropped"));
    sw_replacement *first = begin("a", "first"), *second = begin("a", "second");
    CHECK(holds("a", "old"));
    commit(second);
    CHECK(holds("a", "second"));
    commit(first);
    CHECK(holds("a", "first"));
    CHECK(remove("a") == 0 && count_entries(".") == 0);
}

static void permissions_survive(void)
{
    umask(027);
    commit(begin("a", "new"));
    CHECK_EQUAL(mode_of("a") & ALLPERMS, 0640);
    CHECK(chmod("a", 0404) == 0);
    commit(begin("a", "newer"));
    CHECK_EQUAL(mode_of("a") & ALLPERMS, 0404);
    CHECK(remove("a") == 0);
}

static void links_are_followed(void)
{
    CHECK(mkdir("d", 0700) == 0 && symlink("d/link", "a") == 0 && symlink("file", "d/link") == 0);
    commit(begin("a", "dangling"));
    CHECK(holds("d/file", "dangling"));
    commit(begin("a", "again"));
    CHECK(holds("d/file", "again") && S_ISLNK(mode_of("a")) && S_ISLNK(mode_of("d/link")));
    CHECK(symlink("loop", "loop") == 0);
    const char *const refused[] = {"loop", "d", "d/", "none/a", ""};
    for (size_t i = 0; i < SW_COUNT(refused); i++) {
        sw_replacement *file;
        CHECK_EQUAL(sw_replace_begin(refused[i], &file, &check_error), SW_EIO);
    }
    CHECK(!(remove("d/file") | remove("d/link") | remove("d") | remove("a") | remove("loop")));
}

static void streams_are_written_not_replaced(void)
{
    CHECK(mkfifo("pipe", 0600) == 0 && sw_replace_is_stream("pipe"));
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    commit(begin("pipe", "x"));
    char got;
    CHECK(read(reader, &got, 1) == 1 && got == 'x' && S_ISFIFO(mode_of("pipe")));

    write_text("log", "one ");
    const int log = open("log", O_WRONLY | O_APPEND);
    char name[32];
    CHECK(snprintf(name, sizeof name, "/proc/self/fd/%d", log) > 0);
    CHECK(sw_replace_is_stream(name) && !sw_replace_is_stream("log"));
    commit(begin(name, "two"));
    CHECK(holds("log", "one two"));
    CHECK(!(close(reader) | close(log) | remove("pipe") | remove("log")));
}

static void die_while_writing(bool abandon)
{
    const pid_t child = fork();
    if (child == 0) {
        begin("a", "partial");
        if (abandon)
            sw_replace_abandon_all();
        (void)raise(SIGKILL);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
}

static void killed_runs_do_not_pile_up(void)
{
    write_text("a", "old");
    write_text(".sw-temporary-of-a-user", "kept");
    for (int run = 0; run < 3; run++) {
        die_while_writing(false);
        CHECK(count_entries(".") == 3 || (!only_named_files && count_entries(".") == 2));
    }
    die_while_writing(true);
    CHECK(holds("a", "old"));
    CHECK(!(remove("a") | remove(".sw-temporary-of-a-user")) && count_entries(".") == 0);
}

static void all_holds_without_unnamed_files(void)
{
    only_named_files = true;
    only_a_commit_changes_the_file();
    permissions_survive();
    links_are_followed();
    killed_runs_do_not_pile_up();
    int fd;
    CHECK_OK(sw_scratch_open(".", &fd, &check_error));
    CHECK(count_entries(".") == 0 && close(fd) == 0);
}

int main(void)
{
    enter_empty_folder();
    RUN(only_a_commit_changes_the_file);
    RUN(permissions_survive);
    RUN(links_are_followed);
    RUN(streams_are_written_not_replaced);
    RUN(killed_runs_do_not_pile_up);
    RUN(all_holds_without_unnamed_files);
    return check_done();
}
