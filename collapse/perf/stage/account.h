/* Gathers the facts on a recording that the folded header states. See common/profile/account.h. */
#pragma once

#include "collapse/perf/stage/sample.h"

/* Empty when zeroed. */
struct perf_account {
    /* A source may add to `missing`. Programs or a duration that it gives replace the stage's. */
    struct account given;
    bool is_of_some_times; /* --time leaves waits out, so the records do not tell the duration */

    uint64_t duration;     /* of the files that have ended */
    struct interval times; /* of the current file's samples */
    name_list processes;   /* by the name of a task: 1 + the name of its process, or 0 */
};

void perf_account_deinit(struct perf_account *account);

static inline void perf_account_add_time(struct perf_account *account, int64_t time)
{
    struct interval *times = &account->times;
    if (time > 0 && (!times->start || time < times->start))
        times->start = time;
    if (time > times->end)
        times->end = time;
}

void perf_account_end_file(struct perf_account *account);

/* Says which process a task belongs to, since a thread's own name may not be the program's. */
void perf_account_name_process(struct perf_account *account, name_id task, name_id process);

/* Replaces the sink's account with one of all that has been added so far. */
void perf_account_state(const struct perf_account *account, const struct perf_events *events,
                        struct sink *sink);
