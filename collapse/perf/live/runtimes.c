#include "collapse/perf/live/runtimes.h"

#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collapse/perf/live/polling/task.h"
#include "common/io/process.h"
#include "common/io/source.h"

#define FIRST_PYTHON_WITH_MAP 12

/* Any JVM has a few stacks that end in one of its stubs. */
#define MIN_STUCK_PERCENT 5

/* jcmd is itself a JVM, and takes a good part of a second to start. */
#define JCMD_PAUSE (10 * NS_PER_SECOND)
#define JCMD_PATIENCE (15 * NS_PER_SECOND)
#define JCMD_POLL_US 5000

/* Java before 17 has no DumpPerfMapAtExit, and must start all the same. */
static const struct preparation {
    enum runtime runtime;
    const char *program; /* a version may follow */
    const char *variable;
    const char *value;
    const char *own_flag; /* a part of the flags by which a user asks for the same */
} preparations[] = {
    {RUNTIME_NODE, "node", "NODE_OPTIONS", "--perf-basic-prof --interpreted-frames-native-stack",
     "--perf-basic-prof"},
    {RUNTIME_JVM, "java", "JAVA_TOOL_OPTIONS",
     "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
     "-XX:+PreserveFramePointer",
     "+DumpPerfMapAtExit"},
    {RUNTIME_PYTHON, "python", "PYTHONPERFSUPPORT", "1", "-Xperf"},
};

/* Their stacks show only the interpreter's own C functions. */
static const struct {
    const char *program;
    const char *advice;
} interpreters[] = {
    {"python", "Python 3.12 and later name them under -X perf; for an older one, use py-spy"},
    {"ruby", "use rbspy"},
    {"php", "use phpspy"},
    {"perl", "use Devel::NYTProf"},
};

static bool is_in_version(char c)
{
    return is_digit(c) || c == '.';
}

/* "python" is /usr/bin/python3.13t, "node" is nodejs, and "ruby" is libruby-3.1.so.3.1. */
static bool is_called(struct str path, const char *program)
{
    struct str name = str_basename(path);
    str_eat_prefix(&name, STR("lib"));
    return str_eat_prefix(&name, str_from(program)) &&
           (!name.len || str_equal(name, STR("js")) ||
            is_in_version(name.data[name.data[0] == '-']));
}

/* "#!/usr/bin/env -S python3 -u" gives "python3". Empty if the file is no script. */
static struct str find_interpreter(const char *path, char line[static PATH_MAX])
{
    int file = search_open(path);
    ssize_t length = file < 0 ? 0 : read(file, line, PATH_MAX);
    close(file);
    struct str rest = {line, length > 0 ? (size_t)length : 0};
    rest = str_take_until(&rest, '\n');
    struct str word = str_eat_prefix(&rest, STR("#!")) ? str_take_word(&rest) : STR("");
    if (!str_equal(str_basename(word), STR("env")))
        return word;
    do
        word = str_take_word(&rest);
    while (str_first(word) == '-' || str_contains(word, STR("=")));
    return word;
}

/* Whether the name leads to a file such as python3.11. A script that stands for Python does not. */
static bool is_old_python(struct str name)
{
    struct buffer word = {0};
    struct buffer path = {0};
    buffer_set(&word, name);
    char *real =
        program_find(buffer_cstr(&word), &path) ? realpath(buffer_cstr(&path), NULL) : NULL;
    struct str version = str_basename(str_from(real ? real : ""));
    uint64_t minor;
    bool is_old =
        str_starts_with(version, STR("python2")) ||
        (str_eat_prefix(&version, STR("python3.")) &&
         str_to_u64(str_take_while(&version, is_digit), &minor) && minor < FIRST_PYTHON_WITH_MAP);
    free(real);
    buffer_deinit(&path);
    buffer_deinit(&word);
    return is_old;
}

/* The user's own options follow ours, and so override them. */
static void prepare(struct runtimes *runtimes, const struct preparation *how, char *const *words)
{
    const char *old = getenv(how->variable);
    bool is_list = how->value[0] == '-';
    runtimes->prepared = how->runtime;
    runtimes->has_own_flags = old && (!is_list || strstr(old, how->own_flag));
    for (; *words; words++)
        runtimes->has_own_flags |= strstr(*words, how->own_flag) || strcmp(*words, "perf") == 0;

    struct buffer value = {0};
    buffer_printf(&value, "%s%s%s", how->value, old ? " " : "", old ? old : "");
    setenv(how->variable, buffer_cstr(&value), is_list);
    buffer_deinit(&value);
    notes_remark(runtimes->notes,
                 "set %s for the command, so that %s names the code that it generates; "
                 "--no-runtime leaves it alone",
                 how->variable, how->program);
}

void runtimes_prepare(struct runtimes *runtimes, char *const *words)
{
    if (runtimes->settings->no_runtime || !live_records_command(runtimes->settings))
        return;
    char line[PATH_MAX];
    struct buffer path = {0};
    struct str interpreter =
        program_find(words[0], &path) ? find_interpreter(buffer_cstr(&path), line) : STR("");
    buffer_deinit(&path);
    for (const struct preparation *how = preparations; how < preparations + COUNT_OF(preparations);
         how++) {
        struct str name = is_called(interpreter, how->program) ? interpreter : str_from(words[0]);
        if (is_called(name, how->program) && !is_old_python(name))
            prepare(runtimes, how, words);
    }
}

/* The runtime whose generated code the module is. */
static enum runtime runtime_of(struct modules *modules, const struct module *module)
{
    return jit_is_followed(&module->jit)
               ? finder_process(&modules->finder, module->file.pid, 0)->runtime
               : RUNTIME_UNKNOWN;
}

/* jcmd knocks with SIGQUIT, which would kill a JVM that has no handler yet. */
static bool catches_quit(uint32_t pid)
{
    struct buffer text = {0};
    task_read(pid, "status", &text);
    uint64_t caught = task_field(&text, "SigCgt", 16);
    buffer_deinit(&text);
    return caught >> (SIGQUIT - 1) & 1;
}

/* The JVM's own jcmd fits it best, but a program that another user has chosen is not run. */
static pid_t start_jcmd(const struct module *module)
{
    char pid[sizeof "4294967295"];
    snprintf(pid, sizeof pid, "%" PRIu32, module->file.pid);
    bool is_ours = module->jit.owner.user == geteuid() && !module->jit.watch.folder;
    char *java = is_ours ? realpath(procfs_path(module->file.pid, "exe").text, NULL) : NULL;
    struct buffer beside = {0};
    buffer_printf(&beside, "%s", java ? java : "");
    beside.len -= str_basename(buffer_str(&beside)).len;
    buffer_add(&beside, STR("jcmd"));
    const char *program = java && access(buffer_cstr(&beside), X_OK) == 0 ? beside.data : "jcmd";
    unsetenv("JAVA_TOOL_OPTIONS"); /* or jcmd would leave a map of its own */
    pid_t jcmd = process_start((const char *[]){program, pid, "Compiler.perfmap", NULL},
                               (struct streams){STREAM_NULL, STREAM_NULL, STREAM_NULL});
    buffer_deinit(&beside);
    free(java);
    return jcmd > 0 ? jcmd : 0;
}

/* A JVM that is stopped never answers, so its jcmd is killed in the end. */
static void reap_jcmd(struct asked_jvm *jvm, bool waits)
{
    while (jvm->jcmd && waitpid(jvm->jcmd, NULL, WNOHANG) == 0) {
        if (!waits)
            return;
        if (nanoseconds_now(CLOCK_MONOTONIC) - jvm->asked_at > JCMD_PATIENCE)
            kill(jvm->jcmd, SIGKILL);
        usleep(JCMD_POLL_US);
    }
    jvm->jcmd = 0;
}

void runtimes_ask_jvms(struct runtimes *runtimes, struct modules *modules, bool waits)
{
    const struct live_settings *settings = runtimes->settings;
    int64_t now = nanoseconds_now(CLOCK_MONOTONIC);
    if (settings->no_runtime || (live_records_command(settings) && !settings->interval) ||
        (!waits && now < runtimes->next_round))
        return;
    runtimes->next_round = now + NS_PER_SECOND / 4;
    array_for_each(item, &modules->all.values) {
        const struct module *module = *item;
        bool is_wanted = module->is_loaded || !settings->all_cpus;
        if (runtime_of(modules, module) != RUNTIME_JVM || !is_wanted)
            continue;
        bool is_new;
        struct asked_jvm *jvm = memo_get(&runtimes->jvms, KEY_OF(module->id), &is_new);
        if (is_new)
            jvm->had_map = access(module->jit.watch.map_path.data, F_OK) == 0;
        reap_jcmd(jvm, waits);
        bool is_due =
            waits || !jvm->asked_at || (settings->interval && now - jvm->asked_at > JCMD_PAUSE);
        if (!jvm->jcmd && is_due && catches_quit(module->file.pid))
            *jvm = (struct asked_jvm){start_jcmd(module), nanoseconds_now(CLOCK_MONOTONIC),
                                      jvm->had_map};
        reap_jcmd(jvm, waits);
    }
}

static bool is_target(const struct live_settings *settings, uint32_t pid, pid_t command)
{
    return live_records_command(settings) ? pid == (uint32_t)command
                                          : pid_list_has(&settings->pids, pid);
}

static bool has_generated_names(const struct modules *modules)
{
    array_for_each(module, &modules->all.values) {
        if ((*module)->kind == MODULE_JIT && (*module)->symbols)
            return true;
    }
    return false;
}

static void note_interpreter(const struct runtimes *runtimes, const struct modules *modules,
                             pid_t command)
{
    if (runtimes->settings->no_runtime || has_generated_names(modules))
        return;
    array_for_each(item, &modules->all.values) {
        const struct module *module = *item;
        if (!module->is_loaded || !is_target(runtimes->settings, module->file.pid, command))
            continue;
        for (size_t i = 0; i < COUNT_OF(interpreters); i++) {
            if (!is_called(module->name, interpreters[i].program))
                continue;
            notes_remark(runtimes->notes,
                         "the stacks show the C functions of %s, and not those of its script; %s",
                         interpreters[i].program, interpreters[i].advice);
            return;
        }
    }
}

/* Beside its map, V8 starts a log in the working folder for each of its threads. */
static void remove_logs_of_v8(uint32_t pid)
{
    char pattern[sizeof "isolate-0x*-4294967295-v8.log"];
    snprintf(pattern, sizeof pattern, "isolate-0x*-%" PRIu32 "-v8.log", pid);
    glob_t logs;
    if (glob(pattern, GLOB_NOSORT, NULL, &logs) != 0)
        return;
    for (size_t i = 0; i < logs.gl_pathc; i++)
        unlink(logs.gl_pathv[i]);
    globfree(&logs);
}

void runtimes_finish(struct runtimes *runtimes, struct resolver *resolver, pid_t command)
{
    struct modules *modules = &resolver->machine.modules;
    const struct chain_counts *chains = &resolver->chain.counts;
    if (runtimes->jvms.values.count && 100 * chains->stuck > MIN_STUCK_PERCENT * chains->unwound)
        notes_remark(runtimes->notes, "compiled Java methods have callers only if java is started "
                                      "with -XX:+PreserveFramePointer");
    note_interpreter(runtimes, modules, command);
    array_for_each(item, &modules->all.values) {
        const struct module *module = *item;
        enum runtime runtime = runtime_of(modules, module);
        const struct asked_jvm *jvm = memo_find(&runtimes->jvms, KEY_OF(module->id));
        bool is_ours =
            runtime == runtimes->prepared ? !runtimes->has_own_flags : jvm && !jvm->had_map;
        if (!runtime || !is_ours || runtimes->settings->keep)
            continue;
        unlink(module->jit.watch.map_path.data);
        if (runtime == RUNTIME_NODE)
            remove_logs_of_v8(module->file.pid);
    }
    memo_deinit(&runtimes->jvms);
}
