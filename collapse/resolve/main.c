/* folded-resolve: folded stacks with kernel offsets in, the same with source lines out. */
#include <inttypes.h>

#include "collapse/driver.h"
#include "collapse/native/symbols/kernel.h"
#include "collapse/resolve/kernel_files.h"
#include "common/folded/folded.h"
#include "common/io/source.h"

struct settings {
    struct folded_settings reading;
    struct symbol_search search;
    const char *vmlinux;
    const char *modules;
    bool full_paths;
};

#define FIELD(member) .offset = offsetof(struct settings, member)

static const struct option options[] = {
    {"vmlinux", .value = "FILE", .set = option_text, FIELD(vmlinux),
     .help = "the kernel, with its debug information"},
    {"modules", .value = "DIR", .set = option_text, FIELD(modules),
     .help = "a folder that has the modules' debug files, at any depth"},
    {"symfs", .value = "DIR", .set = option_text, FIELD(search.root),
     .help = "look in the usual places under DIR, such as an unpacked debug package"},
    {"full-paths", .set = option_flag, FIELD(full_paths), .help = "keep each file's folders"},
    {0},
};

static const struct program program = {
    .name = "folded-resolve",
    .summary = "turn the offsets of kernel frames into source lines",
    .operands = "[FILE...]",
    .description = "Turns each frame func+0x1c into func:FILE:LINE and the functions that are "
                   "inlined there. With no flag, it looks for the debug files of the release that "
                   "the stack names. A frame that cannot be placed for sure stays as it is.",
    .groups = (const struct option_group[]){{options, 0},
                                            {folded_options, offsetof(struct settings, reading)},
                                            {0}},
    .examples =
        (const struct example[]){
            {"Draw a log's traces with their lines",
             "collapse-kernel --module kern.log | folded-resolve | flamegraph > oops.svg"},
            {"Use the files of a build",
             "collapse-tracecmd --offset trace.dat | folded-resolve --vmlinux=vmlinux --modules=."},
            {0},
        },
};

#define RELEASE "^\\d+\\.\\d+\\.\\d+(?!\\.\\d+$)\\S*$"

/* What a stack has right after the function that an interrupt or an exception struck. */
#define ENTRY                                                                                      \
    "^(?:asm_(?:exc|sysvec|common|spurious)_|el1h?_(?:64_)?(?:sync|irq|fiq)\\+|" NMI_STACK_FRAME   \
    "|(?:(?:async_)?page_fault|general_protection|invalid_op|nmi|(?:apic_timer|reschedule|"        \
    "call_function(?:_single)?)_interrupt|ret_from_intr)\\+)"

static const char *const reasons[PLACINGS] = {
    [NO_KERNEL] = "no vmlinux was found for the stack's release; give it with --vmlinux",
    [OTHER_RELEASE] = "the stack names another release than the vmlinux's",
    [NO_SUCH_FUNCTION] = "no debug file has the function; give a module's with --modules",
    [PAST_THE_END] = "the offset is past the function's end, as in another build",
    [SEVERAL_FUNCTIONS] = "several functions have the name",
    [NO_LINE] = "the debug information has no line there",
};

/* What the frames so far tell of those that follow. */
struct context {
    node_id callers; /* in the new tree */
    name_id release;
    bool is_oops; /* the innermost frame is the instruction that failed */
};

struct resolution {
    struct settings settings;
    struct finder finder;
    MEMO(struct kernel_files) kernels; /* by release; with --vmlinux, there is one */
    struct sink sink;
    struct tree resolved;
    bool marks_kernel;     /* then a frame with no mark is not the kernel's */
    MEMO(name_list) known; /* by the frame, the release and the kind of address */
    struct names unplaced[PLACINGS];
    source_frame_list sources;
};

static void open_kernel(struct resolution *job, struct kernel_files *kernel, struct str release)
{
    const struct settings *settings = &job->settings;
    kernel->finder = &job->finder;
    struct file_lookup lookup = {&job->finder, .release = &release};
    if (settings->vmlinux)
        lookup_try_path(&lookup, settings->vmlinux);
    else if (release.len)
        kernel_try_usual_paths(&lookup, release);
    if (settings->vmlinux && !lookup.found)
        fail(STATUS_MISUSE,
             "%s is no ELF file with debug information; give the vmlinux of the kernel's debug "
             "package, not its vmlinuz",
             settings->vmlinux);
    kernel_files_add(kernel, &lookup, STR(""));

    release = release.len ? release : kernel->release;
    struct buffer folder = {0};
    buffer_printf(&folder, "%s" DEBUG_ROOT "/lib/modules/%.*s",
                  settings->search.root ? settings->search.root : "", STR_ARG(release));
    if (settings->modules || release.len)
        kernel_files_add_modules(
            kernel, settings->modules ? settings->modules : buffer_cstr(&folder), release);
    buffer_deinit(&folder);
}

static struct kernel_files *kernel_of(struct resolution *job, struct str release)
{
    bool is_new;
    release = job->settings.vmlinux ? STR("") : release;
    struct kernel_files *kernel = memo_get(&job->kernels, release, &is_new);
    if (is_new)
        open_kernel(job, kernel, release);
    return kernel;
}

/* "+0x1c", "+0x1c/0x40", or bpftrace's "+28" */
static bool take_offset(struct str *function, uint64_t *offset)
{
    size_t plus = str_find_last_byte(*function, '+');
    if (plus == STR_NOWHERE || !plus)
        return false;
    struct str rest = str_skip(*function, plus + 1);
    struct str digits = str_take_until(&rest, '/');
    *function = str_head(*function, plus);
    return str_eat_prefix(&digits, STR("0x")) ? str_hex_to_u64(digits, offset)
                                              : str_to_u64(digits, offset);
}

static void name_sources(struct resolution *job, struct frame frame, name_list *names)
{
    struct buffer function = {0};
    struct buffer source = {0};
    struct buffer text = {0};
    array_for_each(found, &job->sources) {
        function.len = source.len = text.len = 0;
        if (found != job->sources.items) {
            symbol_print(&(struct symbol){.name = found->function, .may_be_mangled = true},
                         &function);
            frame.function = buffer_str(&function);
        }
        struct str file = str_from(found->file ? found->file : "??");
        file = job->settings.full_paths ? file : str_basename(file);
        buffer_printf(&source, "%.*s:%" PRIu64, STR_ARG(file), found->line);
        frame_set_source(&frame, buffer_str(&source));
        frame_print(&text, &frame);
        array_push(names, tree_intern(&job->resolved, buffer_str(&text)));
    }
    buffer_deinit(&function);
    buffer_deinit(&source);
    buffer_deinit(&text);
}

/* Adds no name if the frame stays as it is. */
static void resolve(struct resolution *job, struct str text, struct str release,
                    enum address_kind kind, name_list *names)
{
    struct frame frame = frame_parse_place(text);
    frame.is_guess = str_eat_prefix(&frame.function, STR("? "));
    uint64_t offset;
    if ((job->marks_kernel && !frame.mark) || !take_offset(&frame.function, &offset))
        return;
    struct kernel_files *kernel = kernel_of(job, release);
    struct code_offset place = {frame.function, offset, frame.module};
    enum placing placing =
        release.len && kernel->release.len && !str_equal(release, kernel->release)
            ? OTHER_RELEASE
            : kernel_files_find(kernel, place, kind, &job->sources);
    if (placing == PLACED)
        name_sources(job, frame, names);
    else
        names_intern(&job->unplaced[placing], text);
}

/* Returns the node of the new tree at which the frames for `node` end. */
static node_id place(struct resolution *job, const struct context *context, node_id node,
                     enum address_kind kind)
{
    const struct tree *tree = &job->sink.tree;
    if (node == TREE_ROOT)
        return TREE_ROOT;
    uint32_t key[] = {tree_name(tree, node), context->release, kind};
    bool is_new;
    name_list *names = memo_get(&job->known, KEY_OF(key), &is_new);
    if (is_new) {
        struct str release = key[1] == NO_NAME ? STR("") : names_text(&tree->names, key[1]);
        resolve(job, tree_text(tree, node), release, kind, names);
    }
    if (!names->count)
        array_push(names, tree_intern(&job->resolved, tree_text(tree, node)));
    node_id end = context->callers;
    array_for_each(name, names)
        end = tree_child(&job->resolved, end, *name);
    return end;
}

static bool *match_names(const struct tree *tree, const char *source)
{
    struct pattern *pattern = pattern_builtin(source);
    bool *matches = frame_match_all(&tree->names, pattern);
    pattern_destroy(pattern);
    return matches;
}

/* What follows a frame tells what its address is, so one node may give several. */
static void resolve_tree(struct resolution *job)
{
    struct tree *tree = &job->sink.tree;
    array_for_each(text, &tree->names.texts)
        job->marks_kernel |= frame_last_mark(*text) == 'k';
    bool *is_release = match_names(tree, RELEASE);
    bool *is_entry = match_names(tree, ENTRY);
    struct context *contexts = memory_new(tree_size(tree), sizeof *contexts);
    node_id *images = memory_new(tree_size(tree), sizeof *images);
    tree_init_like(&job->resolved, tree);
    contexts[TREE_ROOT].release = NO_NAME;
    for (node_id node = 1; node < tree_size(tree); node++) {
        node_id parent = tree_parent(tree, node);
        name_id name = tree_name(tree, node);
        const struct context *outer = &contexts[parent];
        struct context *own = &contexts[node];
        own->callers = place(job, outer, parent, is_entry[name] ? EXACT_ADDRESS : RETURN_ADDRESS);
        own->release = is_release[name] && outer->release == NO_NAME ? name : outer->release;
        own->is_oops = outer->is_oops || str_equal(tree_text(tree, node), STR("Oops Call Trace"));
        if (tree_ends_stack(tree, node))
            images[node] = place(job, own, node, own->is_oops ? EXACT_ADDRESS : EITHER_ADDRESS);
    }
    tree_transfer(&job->resolved, tree, images);
    tree_deinit(tree);
    *tree = job->resolved;
    free(is_release);
    free(is_entry);
    free(contexts);
    free(images);
}

static void add_notes(struct resolution *job)
{
    bool has_offsets = job->kernels.values.count && job->sources.items;
    for (enum placing placing = NO_KERNEL; placing < PLACINGS; placing++) {
        const struct names *frames = &job->unplaced[placing];
        size_t count = names_count(frames);
        has_offsets |= count > 0;
        if (count)
            notes_remark(&job->sink.notes, "%zu frame%s left with no line (first %s), since %s",
                         count, plural(count), names_text(frames, 0).data, reasons[placing]);
        names_deinit(&job->unplaced[placing]);
    }
    if (!has_offsets && job->sink.records)
        notes_remark(&job->sink.notes, "no frame has an offset; collapse with --offset, or "
                                       "without --no_offset");
}

int main(int argc, char **argv)
{
    struct resolution job = {.settings.reading = {.keeps_times = true, .keeps_blanks = true}};
    struct command_line line;
    options_parse(&program, argc, argv, &job.settings, &line);
    symbol_search_prepare(&job.settings.search);
    require_readable("--vmlinux", job.settings.vmlinux);
    require_readable("--modules", job.settings.modules);
    struct recorded_system system = {0};
    job.finder = (struct finder){&job.settings.search, &system};
    if (job.settings.vmlinux)
        kernel_of(&job, STR(""));

    sink_init(&job.sink);
    enum status status =
        folded_load(&job.sink, &job.settings.reading, line.operands.items, line.operands.count);
    resolve_tree(&job);
    add_notes(&job);
    collapse_deliver(&job.sink, folded_format.record, &line, status);

    array_for_each(kernel, &job.kernels.values)
        kernel_files_deinit(kernel);
    array_for_each(names, &job.known.values)
        array_deinit(names);
    memo_deinit(&job.kernels);
    memo_deinit(&job.known);
    array_deinit(&job.sources);
    finder_deinit(&job.finder);
    sink_deinit(&job.sink);
    command_line_deinit(&line);
    return (int)status;
}
