#include "collapse/perf/stage/account.h"

void perf_account_deinit(struct perf_account *account)
{
    array_deinit(&account->processes);
}

static uint64_t duration_so_far(const struct perf_account *account)
{
    return account->duration + (uint64_t)(account->times.end - account->times.start);
}

void perf_account_end_file(struct perf_account *account)
{
    account->duration = duration_so_far(account);
    account->times = (struct interval){0};
}

void perf_account_name_process(struct perf_account *account, name_id task, name_id process)
{
    array_extend(&account->processes, task + 1);
    account->processes.items[task] = process + 1;
}

/* Where the task's process is not known, the task's own name, without the ids of --pid. */
static struct str program_of(const struct perf_account *account, const struct sink *sink,
                             name_id task, const struct sample_settings *settings)
{
    if (task < account->processes.count && account->processes.items[task])
        return sink_text(sink, account->processes.items[task] - 1);
    struct str name = sink_text(sink, task);
    return settings->pid || settings->tid ? str_head(name, str_find_last_byte(name, '-')) : name;
}

/* Names the programs that have at least a quarter of the weight. */
static void name_programs(const struct perf_account *account, struct sink *sink,
                          const struct sample_settings *settings)
{
    const struct tree *tree = &sink->tree;
    weight_t *totals = tree_totals(tree, COLUMN_SELF);
    MEMO(weight_t) programs = {0};
    for (node_id node = 1; node < tree_size(tree); node++) {
        bool is_new;
        if (tree_parent(tree, node) == TREE_ROOT && totals[node])
            *memo_get(&programs, program_of(account, sink, tree_name(tree, node), settings),
                      &is_new) += totals[node];
    }
    array_for_each(weight, &programs.values) {
        if (*weight >= totals[TREE_ROOT] / MAX_FACTS)
            facts_add(&sink_account(sink)->programs, memo_key(&programs, weight), 0);
    }
    memo_deinit(&programs);
    free(totals);
}

/* Waits are measured and not sampled, so they leave the period unknown. */
static void describe_events(const struct perf_events *events, struct account *stated)
{
    const struct waiting_settings *waiting = &events->settings->waiting;
    bool weighs_waits = waiting_is_wanted(waiting);
    if (weighs_waits)
        facts_add(&stated->events, waiting->wall ? STR("wall clock") : STR("off-CPU"), 0);
    array_for_each(event, &events->by_name.values) {
        if (!event->needs_stack || (weighs_waits && event->role != TASK_SAMPLED))
            continue;
        if (event->is_user_only)
            facts_add(&stated->missing, STR("kernel samples"), 0);
        if (!weighs_waits) {
            facts_add(&stated->events, event->name.counter, 0);
            stated->sampling.weight += weight_to_double(event->weight);
            stated->sampling.samples += (double)event->samples.count;
        }
    }
}

void perf_account_state(const struct perf_account *account, const struct perf_events *events,
                        struct sink *sink)
{
    const struct sample_settings *settings = events->settings;
    struct account *stated = sink_account(sink);
    *stated = account->given;
    describe_events(events, stated);
    if (!stated->duration)
        stated->duration = duration_so_far(account);

    /* Stacks that --skip-after has cut do not begin with their tasks. */
    if (!stated->programs.count && !settings->skip_after.count && sink_writes_header(sink))
        name_programs(account, sink, settings);
}
