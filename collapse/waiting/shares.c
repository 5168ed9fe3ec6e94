#include "collapse/waiting/shares.h"

void shares_deinit(struct shares *shares)
{
    array_deinit(&shares->threads);
    memo_deinit(&shares->stacks);
    array_deinit(&shares->samples);
    array_deinit(&shares->runs);
}

static struct thread_share *share_of(struct shares *shares, uint32_t thread)
{
    array_extend(&shares->threads, thread + 1);
    return &shares->threads.items[thread];
}

static uint64_t length_of(struct interval run)
{
    return (uint64_t)(run.end - run.start);
}

static void count_sample(struct shares *shares, uint32_t thread, const struct task_event *sample)
{
    uint64_t period = sample->period ? sample->period : 1;
    struct thread_share *share = share_of(shares, thread);
    share->all.period += period;
    share->sampled_length += sample->length;

    uint32_t key[] = {thread, sample->stack};
    bool is_new;
    struct stack_share *stack = memo_get(&shares->stacks, KEY_OF(key), &is_new);
    *stack = (struct stack_share){{.period = stack->share.period + period}, thread, sample->stack};
    if (sink_keeps_times(shares->sink))
        array_push(&shares->samples,
                   {sample->time, period, (uint32_t)(stack - shares->stacks.values.items)});
}

/* The thread has run for `ran` in all. Any whole sample that is missing fell in the kernel. */
static void count_kernel_time(struct shares *shares, uint32_t thread, uint64_t ran)
{
    const struct thread_share *share = share_of(shares, thread);
    struct task_event sample = share->kernel;
    if (!sample.length || ran < share->sampled_length + sample.length)
        return;
    uint64_t length = ran - share->sampled_length;
    sample.period = (uint64_t)weight_scale(length, sample.period, sample.length);
    sample.length = length;
    shares->kernel_length += length;
    count_sample(shares, thread, &sample);
}

void shares_add_sample(struct shares *shares, uint32_t thread, const struct task_event *sample,
                       uint64_t open_run)
{
    count_sample(shares, thread, sample);
    if (!sample->is_user_only)
        return;
    struct sink *sink = shares->sink;
    struct thread_share *share = share_of(shares, thread);
    share->kernel = *sample;
    share->kernel.stack = sink_push(sink, sample->task.root, sink_name(sink, STR(KERNEL_FRAME)));
    count_kernel_time(shares, thread, share->all.length + open_run);
}

void shares_add_run(struct shares *shares, uint32_t thread, struct interval run)
{
    struct thread_share *share = share_of(shares, thread);
    share->all.length += length_of(run);
    if (sink_keeps_times(shares->sink) && !share->all.period)
        array_push(&shares->runs, {run, thread});
    share->kernel.time = run.end - 1;
    count_kernel_time(shares, thread, share->all.length);
}

void shares_name_thread(struct shares *shares, uint32_t thread, stack_id root)
{
    struct sink *sink = shares->sink;
    struct thread_share *share = share_of(shares, thread);
    if (!share->all.period)
        share->unsampled = sink_push(sink, root, sink_name(sink, STR(UNKNOWN_FRAME)));
}

void shares_count_samples_alone(struct shares *shares)
{
    array_for_each(thread, &shares->threads)
        thread->all.length = thread->sampled_length;
}

/* Each part is taken from what remains, so the last takes what rounding has left. */
static uint64_t take_part(struct share *rest, weight_t period)
{
    uint64_t part = (uint64_t)weight_scale(rest->length, period, rest->period);
    rest->length -= part;
    rest->period -= period;
    return part;
}

static void deliver_sums(struct shares *shares)
{
    array_for_each(stack, &shares->stacks.values)
        sink_add_sample(shares->sink,
                        &(struct sample){stack->stack, weight_of(stack->share.length)});
    array_for_each(thread, &shares->threads) {
        weight_t weight = weight_of(thread->all.length);
        if (thread->unsampled != EMPTY_STACK)
            sink_add_sample(shares->sink, &(struct sample){thread->unsampled, weight});
    }
}

static void deliver_with_times(struct shares *shares)
{
    array_for_each(sample, &shares->samples) {
        struct stack_share *stack = &shares->stacks.values.items[sample->index];
        weight_t weight = weight_of(take_part(&stack->share, sample->period));
        sink_add_sample(shares->sink,
                        &(struct sample){stack->stack, weight, AT_INSTANT, sample->time});
    }
    array_for_each(run, &shares->runs) {
        weight_t weight = weight_of(length_of(run->span));
        stack_id stack = shares->threads.items[run->thread].unsampled;
        if (stack != EMPTY_STACK)
            sink_add_sample(shares->sink,
                            &(struct sample){stack, weight, OVER_SPAN, run->span.start});
    }
}

void shares_deliver(struct shares *shares)
{
    array_for_each(stack, &shares->stacks.values) {
        stack->share.length = take_part(&share_of(shares, stack->thread)->all, stack->share.period);
        shares->shared_length += stack->share.length;
    }
    if (sink_keeps_times(shares->sink))
        deliver_with_times(shares);
    else
        deliver_sums(shares);
}

void shares_settle(struct shares *shares)
{
    size_t kept = 0;
    array_for_each(run, &shares->runs) {
        if (!shares->threads.items[run->thread].all.period)
            shares->runs.items[kept++] = *run;
    }
    shares->runs.count = kept;

    shares_deliver(shares);
    memo_deinit(&shares->stacks);
    shares->samples.count = 0;
    array_for_each(thread, &shares->threads)
        thread->sampled_length = 0;
}
