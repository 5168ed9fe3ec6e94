#include "collapse/perf/live/shortfall.h"

/* Any recording lacks a little: up to so many samples, or one part in so many. */
#define USUAL_SAMPLES 16
#define USUAL_PARTS 20

static bool is_unusual(uint64_t missing, uint64_t used, uint64_t period)
{
    return missing > USUAL_SAMPLES * period && missing > used / USUAL_PARTS;
}

/* The samples have the usual period, so that counts of samples and the noise stay true too. */
void shortfall_make_up(struct shortfall *shortfall, uint64_t used, uint64_t most)
{
    uint64_t missing = used > shortfall->sampled ? used - shortfall->sampled : 0;
    if (missing > most)
        missing = most;
    if (!is_unusual(missing, used, shortfall->period))
        return;

    struct recording *recording = shortfall->recording;
    struct record record = {SAMPLE_RECORD, (uint64_t)recording->latest, shortfall->pid,
                            shortfall->pid, .sample = sample_of_unsampled_time(shortfall->period)};
    for (; shortfall->added + shortfall->period <= missing; shortfall->added += shortfall->period)
        recording_push(recording, &record);
}

void shortfall_add_note(const struct shortfall *shortfall)
{
    uint64_t used = shortfall->sampled + shortfall->added;
    if (is_unusual(shortfall->added, used, shortfall->period))
        notes_remark(&shortfall->recording->sink->notes,
                     "%.0f%% of the CPU time is " UNSAMPLED_FRAME
                     ", in threads that ran too briefly; a higher -F finds their stacks",
                     100.0 * (double)shortfall->added / (double)used);
}
