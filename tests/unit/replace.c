/* Linked with --wrap, to play file systems without unnamed files, or with the quirks of NFS. */
#include <errno.h>
#include <glob.h>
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

static bool renames_twice;
static int directory_sync_error;

int real_renameat(int from, const char *old, int to, const char *name) __asm__("__real_renameat");
int wrap_renameat(int from, const char *old, int to, const char *name) __asm__("__wrap_renameat");
int real_fsync(int fd) __asm__("__real_fsync");
int wrap_fsync(int fd) __asm__("__wrap_fsync");

int wrap_renameat(int from, const char *old, int to, const char *name)
{
    const int result = real_renameat(from, old, to, name);
    return renames_twice ? real_renameat(from, old, to, name) : result;
}

int wrap_fsync(int fd)
{
    struct stat about;
    if (!directory_sync_error || fstat(fd, &about) != 0 || !S_ISDIR(about.st_mode))
        return real_fsync(fd);
    errno = directory_sync_error;
    return -1;
}

static sw_replacement *begin(const char *path, const char *text)
{
    sw_replacement *file;
    CHECK_OK(sw_replace_begin(path, NULL, &file, &check_error));
    CHECK_EQUAL(write(sw_replace_fd(file), text, strlen(text)), strlen(text));
    return file;
}

static void commit(sw_replacement *file)
{
    CHECK_OK(sw_replace_commit(file, NULL, NULL, &check_error));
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
        CHECK_EQUAL(sw_replace_begin(refused[i], NULL, &file, &check_error), SW_EIO);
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

static sw_status approve_any(const void *context, sw_error *err)
{
    (void)context, (void)err;
    return SW_OK;
}

/* Approves the old content, but lets a rival in before the rename. */
static sw_status approve_then_stall(const void *rival, sw_error *err)
{
    if (!holds("a", "old"))
        return sw_fail(err, SW_EIO, "changed");
    CHECK_OK(sw_replace_commit(*(sw_replacement *const *)rival, approve_any, NULL, err));
    return SW_OK;
}

static void an_approval_does_not_outlast_a_rival(void)
{
    const char *const targets[] = {"a", "b"};
    for (size_t apart = 0; apart < SW_COUNT(targets); apart++) {
        write_text("a", "old");
        sw_replacement *slow = begin("a", "slow"), *rival = begin(targets[apart], "rival");
        CHECK_EQUAL(sw_replace_commit(slow, approve_then_stall, &rival, &check_error),
                    apart ? SW_OK : SW_EIO);
        sw_replace_close(slow);
        sw_replace_close(rival);
        CHECK(holds(targets[apart], "rival") && count_entries(".") == 1 + (int)apart);
    }
    CHECK(holds("a", "slow") && !(remove("a") | remove("b")));
}

static sw_status die(const void *context, sw_error *err)
{
    (void)context, (void)err;
    _exit(0);
}

static void a_dead_claimant_holds_nobody_up(void)
{
    sw_replacement *alive = begin("a", "alive");
    const pid_t child = fork();
    if (child == 0)
        CHECK_OK(sw_replace_commit(begin("a", "dead"), die, NULL, &check_error));
    CHECK(waitpid(child, NULL, 0) == child);
    CHECK_OK(sw_replace_commit(alive, approve_any, NULL, &check_error));
    sw_replace_close(alive);
    CHECK(holds("a", "alive") && count_entries(".") == 2);
    sw_replace_close(begin("a", "swept"));
    CHECK(remove("a") == 0 && count_entries(".") == 0);
}

/* None of these files is locked, which is how other hosts' look where locks are local. */
static void a_sweep_spares_owners_that_may_be_alive(void)
{
    only_named_files = true;
    const int directory = open(".", O_RDONLY);
    sw_temporary_name own;
    CHECK(close(sw_temporary_create(directory, 0600, &own)) == 0);
    die_while_writing(false);
    glob_t found;
    CHECK(glob(".sw-*", 0, NULL, &found) == 0 && found.gl_pathc == 2);
    char *foreign = found.gl_pathv[strcmp(found.gl_pathv[0], own.text) == 0];
    char *host = foreign + strlen(".sw-temporary-");
    *host = *host == '0' ? '1' : '0';
    write_text(foreign, "");
    sw_temporary_sweep(directory);
    CHECK(!(remove(foreign) | remove(own.text) | close(directory)) && count_entries(".") == 0);
    globfree(&found);
}

static void a_repeated_rename_is_no_failure(void)
{
    renames_twice = true;
    commit(begin("a", "plain"));
    sw_replacement *file = begin("a", "approved");
    CHECK_OK(sw_replace_commit(file, approve_any, NULL, &check_error));
    sw_replace_close(file);
    renames_twice = false;
    CHECK(holds("a", "approved") && remove("a") == 0 && count_entries(".") == 0);
}

static void a_directory_need_not_know_how_to_sync(void)
{
    const int codes[] = {EINVAL, EBADF, ENOTSUP, EIO};
    for (size_t i = 0; i < SW_COUNT(codes); i++) {
        directory_sync_error = codes[i];
        sw_replacement *file = begin("a", "new");
        CHECK_EQUAL(sw_replace_commit(file, NULL, NULL, &check_error),
                    codes[i] == EIO ? SW_EIO : SW_OK);
        sw_replace_close(file);
    }
    directory_sync_error = 0;
    CHECK(remove("a") == 0);
}

static void all_holds_without_unnamed_files(void)
{
    only_named_files = true;
    only_a_commit_changes_the_file();
    permissions_survive();
    links_are_followed();
    killed_runs_do_not_pile_up();
    an_approval_does_not_outlast_a_rival();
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
    RUN(an_approval_does_not_outlast_a_rival);
    RUN(a_dead_claimant_holds_nobody_up);
    RUN(a_sweep_spares_owners_that_may_be_alive);
    RUN(a_repeated_rename_is_no_failure);
    RUN(a_directory_need_not_know_how_to_sync);
    RUN(all_holds_without_unnamed_files);
    return check_done();
}
