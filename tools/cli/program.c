/* What every main does: the table of its options, signals, --help and the exit code. */
#include "tools/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "format/base/buffer.h"
#include "format/base/pool.h"
#include "format/base/replace.h"

enum { MOST_THREADS = 4096 };

static struct {
    int64_t threads;
    bool quiet, verbose, help, version;
} settings;

static const sw_option common_options[] = {
    {.help = "General"},
    {"threads", 't', "num_threads", "N", "threads to use; default: every usable CPU",
     .integer = &settings.threads, .least = 1, .most = MOST_THREADS},
    {"quiet", .help = "show errors only", .flag = &settings.quiet},
    {"verbose", .help = "say more about the work", .flag = &settings.verbose},
    {"help", 'h', .help = "show this text", .flag = &settings.help},
    {"version", .help = "show the version", .flag = &settings.version},
};

static void die_cleanly(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler): it is async-signal-safe. */
    sw_replace_abandon_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void set_up_signals(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                SIGALRM, SIGXCPU, SIGUSR1, SIGUSR2, SIGABRT};
    struct sigaction action = {.sa_handler = die_cleanly}, before;
    sigfillset(&action.sa_mask);
    /* What the caller ignores, as nohup does, stays ignored. */
    for (size_t i = 0; i < SW_COUNT(fatal); i++)
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    signal(SIGXFSZ, SIG_IGN);
}

/* Were a standard descriptor closed, the next file opened would take its number and receive our
 * messages. Each stand-in is open the wrong way round, so that using it still fails. */
static sw_status occupy_standard_descriptors(sw_error *err)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            return sw_fail(err, SW_EIO, "cannot open /dev/null: %s", strerror(errno));
    return SW_OK;
}

/* Each database takes a descriptor. The soft limit is low only for the sake of select(). */
static void allow_open_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit); /* or else an open says what the limit is */
    }
}

static void print_help(const sw_program *program, sw_option_table table)
{
    for (const char *form = program->usage; *form;) {
        const int length = (int)strcspn(form, "\n");
        printf("%6s %s %.*s\n", form == program->usage ? "Usage:" : "or:", program->name, length,
               form);
        form += length + (form[length] == '\n');
    }
    printf("%s\n", program->about);
    sw_options_print(table);
    printf("\nExit status: 0 success; 1 bad input, damaged database or I/O error;\n"
           "2 usage error; 3 device or memory not available.\n"
           "'man %s' has the details and examples.\n",
           program->name);
}

static sw_status parse_and_run(const sw_program *program, sw_option_table table, int argc,
                               char **argv, sw_error *err)
{
    SW_TRY(sw_options_parse(table, argc, argv, program->operands, err));
    if (settings.help) {
        print_help(program, table);
        return SW_OK;
    }
    if (settings.version) {
        printf("%s (%s) %s\n", program->name, PACKAGE_NAME, PACKAGE_VERSION);
        return SW_OK;
    }
    const sw_common common = {
        .threads = settings.threads ? (unsigned)settings.threads : sw_usable_cpus(),
        .observer = sw_console_observer(settings.quiet     ? SW_FAULT
                                        : settings.verbose ? SW_DETAIL
                                                           : SW_WARNING),
        .quiet = settings.quiet,
    };
    return program->run(&common, err);
}

/* A program's rows, with the library's in the places of those that have a `from`. */
typedef SW_ARRAY(sw_option) full_table;

/* Spell the options in *text for a command line. */
static sw_status spell(const char **text, sw_error *err)
{
    sw_buffer out = {0};
    sw_status status = sw_append_spelled(&out, *text, err);
    if (status == SW_OK)
        status = sw_string(text, err, "%.*s", (int)out.size, (const char *)out.data);
    sw_buffer_free(&out);
    return status;
}

static void set_target(sw_option *row, sw_option_type type, void *field)
{
    if (type == SW_OPTION_FLAG)
        row->flag = field;
    else if (type == SW_OPTION_INTEGER)
        row->integer = field;
    else if (type == SW_OPTION_SHARD)
        row->shard = field, row->shards = row->shard + 1;
    else if (type == SW_OPTION_SIZE)
        row->size = field;
    else if (type == SW_OPTION_REAL || type == SW_OPTION_PERCENTAGE)
        row->real = field;
    else
        row->text = field;
}

static sw_status add_library_row(full_table *table, const sw_option *own,
                                 const sw_option_info *info, void *field, sw_error *err)
{
    const char *dashed, *help = field == own->from && own->help ? own->help : info->help;
    SW_TRY(sw_string(&dashed, err, "`%s`", info->name));
    SW_TRY(spell(&dashed, err));
    SW_TRY(spell(&help, err));
    sw_option row = {
        .name = dashed + strlen("--"),
        .alias = info->blast_name,
        .value = info->value,
        .help = help,
        .least = info->traits & SW_OPTION_ZERO_IS_UNSET ? 1 : (int64_t)info->least,
        .most = (int64_t)info->most,
        .percentage = info->type == SW_OPTION_PERCENTAGE,
        .once = info->traits & SW_OPTION_ONCE,
        .given = own->given,
    };
    if (field == own->from && (own->text || own->flag))
        row.text = own->text, row.flag = own->flag;
    else if (field == own->from && own->list)
        row.list = own->list, row.several = true, row.value = "FILE...";
    else
        set_target(&row, info->type, field);
    return sw_array_push(table, err, row);
}

static sw_status add_library_rows(full_table *table, const sw_program *program,
                                  const sw_option *own, sw_options_struct which, sw_error *err)
{
    char *options = program->library_options[which];
    const sw_option *owner = NULL;
    const sw_option_info *info;
    for (size_t i = 0; options && (info = sw_options_describe(which, i)); i++) {
        for (size_t k = 0; k < program->options.count; k++)
            if (program->options.rows[k].from == options + info->offset)
                owner = &program->options.rows[k];
        const unsigned needed = which == SW_SEARCH_OPTIONS ? program->search_traits : 0;
        if (owner == own && info->help && (info->traits & needed) == needed)
            SW_TRY(add_library_row(table, own, info, options + info->offset, err));
    }
    return SW_OK;
}

static sw_status fill_table(full_table *table, const sw_program *program, sw_error *err)
{
    for (size_t i = 0; i < program->options.count; i++) {
        const sw_option *own = &program->options.rows[i];
        if (!own->from)
            SW_TRY(sw_array_push(table, err, *own));
        for (size_t which = 0; own->from && which < SW_COUNT(program->library_options); which++)
            SW_TRY(add_library_rows(table, program, own, (sw_options_struct)which, err));
    }
    for (size_t i = 0; i < SW_COUNT(common_options); i++)
        SW_TRY(sw_array_push(table, err, common_options[i]));
    return SW_OK;
}

static sw_status stdout_failed(sw_error *err)
{
    return sw_fail(err, SW_EIO, "cannot write to standard output: %s", strerror(errno));
}

sw_status sw_check_stdout(sw_error *err)
{
    return ferror(stdout) ? stdout_failed(err) : SW_OK;
}

static sw_status close_stdout(sw_error *err)
{
    const bool failed_before = ferror(stdout);
    return fclose(stdout) != 0 || failed_before ? stdout_failed(err) : SW_OK;
}

sw_status sw_program_begin(const char *name, sw_error *err)
{
    sw_console_open(name);
    set_up_signals();
    allow_open_files();
    return occupy_standard_descriptors(err);
}

sw_status sw_program_end(sw_status status, sw_error *err)
{
    sw_console_erase_progress();
    /* A compressed stream may still have its end to write to standard output. */
    if (status == SW_OK)
        status = sw_outputs_finish(&sw_program_outputs, err);
    if (status == SW_OK)
        status = close_stdout(err);
    if (status == SW_OK)
        status = sw_commit_outputs(err);
    sw_outputs_close(&sw_program_outputs);
    sw_guard_free(&sw_program_guard);
    if (status != SW_OK && status != SW_ESTOPPED)
        sw_console_error(sw_error_text(err));
    return status;
}

int sw_main(const sw_program *program, int argc, char **argv)
{
    static const int exit_codes[] = {
        [SW_EINPUT] = 1, [SW_ENEWER] = 1,  [SW_EIO] = 1,      [SW_EUSAGE] = 2,
        [SW_ENOMEM] = 3, [SW_EDEVICE] = 3, [SW_ESTOPPED] = 0,
    };
    sw_error err = {0};
    full_table table = {0};
    sw_status status = sw_program_begin(program->name, &err);
    if (status == SW_OK)
        status = fill_table(&table, program, &err);
    if (status == SW_OK)
        status =
            parse_and_run(program, (sw_option_table){table.items, table.count}, argc, argv, &err);
    status = sw_program_end(status, &err);
    sw_array_free(&table);
    sw_strings_free();
    if (status == SW_EUSAGE)
        fprintf(stderr, "Try '%s --help'.\n", program->name);
    sw_error_clear(&err);
    return exit_codes[status];
}
