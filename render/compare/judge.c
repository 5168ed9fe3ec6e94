#include "render/compare/judge.h"

#include <math.h>

/* Together a little under 1 in 20, since the test is not exact for a few samples. */
#define TOTAL_RISK 0.01
#define FUNCTIONS_RISK 0.035

/* A function of this share that has this many times the others' dispersion is no good reference. */
#define MIN_UNSTEADY_SHARE 0.01
#define UNSTEADY_DISPERSION 3

/* Of two functions that changed against each other, this favours the one whose weight moved. */
#define MOVED_BONUS 1.25

/* Shares of a weight that are only rounding, in a difference of sums and in a variance. */
#define ROUNDING 1e-9
#define LEAST_SCALE 1e-24

struct judge {
    struct runs *runs;
    struct judgement result;
    bool is_exact;
    double fallback_period; /* for the runs that have none: the median dispersion */
};

static double weight_in(const struct profile_run *run, const struct finding *finding)
{
    return finding->name == NO_NAME ? run->total : run->functions.items[finding->name];
}

/* Sets the means of weight over divisor, and returns the dispersion: variance over mean. */
static double measure(const struct judge *judge, struct finding *finding)
{
    const size_t *count = judge->runs->count;
    double *mean = finding->contrast.mean;
    mean[BEFORE] = mean[AFTER] = 0;
    array_for_each(run, &judge->runs->list)
        mean[run->side] += weight_in(run, finding) / run->divisor / (double)count[run->side];

    double squares = 0;
    array_for_each(run, &judge->runs->list) {
        double residual = weight_in(run, finding) / run->divisor - mean[run->side];
        squares += mean[run->side] > 0 ? residual * residual / mean[run->side] : 0;
    }
    return squares / fmax((double)judge->runs->list.count - SIDES, 1);
}

/* Sets the divisors to the reference without the function. False if that is empty in some run. */
static bool divide_by_reference(const struct judge *judge, const struct finding *finding)
{
    bool has_reference = true;
    array_for_each(run, &judge->runs->list) {
        double own = finding->is_reference ? weight_in(run, finding) : 0;
        run->divisor = run->reference - own;
        has_reference &= run->divisor > ROUNDING * run->total;
    }
    return has_reference;
}

/* A side's scale is that of sampling, plus the dispersion that sampling does not explain. */
static void find_scales(const struct judge *judge, struct finding *finding, bool is_relative)
{
    struct contrast *contrast = &finding->contrast;
    double unexplained = measure(judge, finding);
    double sampling[SIDES] = {0};
    array_for_each(run, &judge->runs->list) {
        double period = run->period > 0 && !judge->is_exact ? run->period : judge->fallback_period;
        double scale = period / run->divisor;
        if (is_relative) /* the reference is sampled too */
            scale *= 1 + contrast->mean[run->side];
        sampling[run->side] += scale / (double)judge->runs->count[run->side];
        unexplained -= scale / (double)judge->runs->list.count;
    }

    double mean = (contrast->mean[BEFORE] + contrast->mean[AFTER]) / 2;
    bool is_assumed = judge->result.assumes_spread && !is_relative;
    double least = mean * (is_assumed ? ASSUMED_SPREAD * ASSUMED_SPREAD : LEAST_SCALE);
    for (enum side side = 0; side < SIDES; side++) {
        double scale =
            (sampling[side] + fmax(unexplained, least)) / (double)judge->runs->count[side];
        contrast->scale[side] = judge->result.knows_noise ? scale : INFINITY;
    }
}

/* Returns whether the finding is relative to the reference. */
static bool test(const struct judge *judge, struct finding *finding)
{
    struct contrast *contrast = &finding->contrast;
    bool may_be_relative = finding->follows_machine;
    bool is_relative = may_be_relative && divide_by_reference(judge, finding);
    array_for_each(run, &judge->runs->list)
        run->divisor = is_relative ? run->divisor : 1;
    find_scales(judge, finding, is_relative);

    /* A function that is all of the reference cannot be told from the machine. */
    if (may_be_relative && !is_relative && contrast->mean[BEFORE] > 0 && contrast->mean[AFTER] > 0)
        contrast->scale[BEFORE] = contrast->scale[AFTER] = INFINITY;
    contrast->freedom = judge->result.assumes_spread ? 0 : judge->runs->list.count - SIDES;
    finding->has_changed = contrast_rejects(contrast, 1);
    return is_relative;
}

static double share_of(const struct judge *judge, const struct finding *finding)
{
    const double *total = judge->result.total.weight;
    return (finding->weight[BEFORE] / total[BEFORE] + finding->weight[AFTER] / total[AFTER]) / 2;
}

static struct finding make_finding(const struct judge *judge, name_id name)
{
    struct finding finding = {name, .contrast.risk = TOTAL_RISK};
    array_for_each(run, &judge->runs->list)
        finding.weight[run->side] +=
            weight_in(run, &finding) / (double)judge->runs->count[run->side];
    return finding;
}

static void set_in_reference(struct judge *judge, struct finding *finding, bool is_reference)
{
    array_for_each(run, &judge->runs->list)
        run->reference += (is_reference - finding->is_reference) * weight_in(run, finding);
    finding->is_reference = is_reference;
}

static void list_functions(struct judge *judge)
{
    judge->result.total = make_finding(judge, NO_NAME);
    for (name_id name = 0; name < sink_name_count(&judge->runs->pool); name++) {
        struct str text = sink_text(&judge->runs->pool, name);
        bool is_wait = str_equal(text, STR(BLOCKED_FRAME)) || str_equal(text, STR(PREEMPTED_FRAME));
        struct finding finding = make_finding(judge, name);
        finding.contrast.risk = FUNCTIONS_RISK * share_of(judge, &finding);
        finding.follows_machine = !is_wait && !judge->is_exact && judge->result.knows_noise;
        set_in_reference(judge, &finding, finding.follows_machine);
        if (finding.contrast.risk > 0)
            array_push(&judge->result.functions, finding);
    }
}

static int highest_first(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    return a->rank != b->rank ? (a->rank < b->rank ? 1 : -1) : (a->name > b->name ? 1 : -1);
}

/* Finds the dispersions within the reference. Returns the least steady function, or NULL. */
static struct finding *survey_reference(struct judge *judge, double *mean_dispersion)
{
    struct finding *worst = NULL;
    double sum = 0;
    double shares = 0;
    size_t count = 0;
    array_for_each(finding, &judge->result.functions) {
        if (!finding->is_reference || !divide_by_reference(judge, finding))
            continue;
        double dispersion = measure(judge, finding);
        double per_period = 0;
        array_for_each(run, &judge->runs->list)
            per_period += (1 + finding->contrast.mean[run->side]) / run->divisor;
        finding->rank = dispersion / per_period * (double)judge->runs->list.count;

        double share = share_of(judge, finding);
        sum += finding->rank * share;
        shares += share;
        count++;
        if (share >= MIN_UNSTEADY_SHARE && (!worst || finding->rank > worst->rank))
            worst = finding;
    }
    *mean_dispersion = count ? sum / shares : INFINITY;
    return count > 2 ? worst : NULL;
}

/* An unsteady function makes all others seem so, which shows only once it is dropped. */
static void drop_unsteady(struct judge *judge)
{
    const struct profile_run *first = judge->runs->list.items;
    double mean;
    for (struct finding *worst = survey_reference(judge, &mean); worst;) {
        set_in_reference(judge, worst, false);
        struct finding *next = survey_reference(judge, &mean);
        if (worst->rank <=
            UNSTEADY_DISPERSION * fmax(mean, first->period) + ROUNDING * first->total) {
            set_in_reference(judge, worst, true);
            break;
        }
        worst = next;
    }

    /* With no period, a few runs may agree by chance on a function of a few samples. */
    array_sort(&judge->result.functions, highest_first);
    if (!judge->is_exact)
        judge->fallback_period =
            judge->result.functions.items[judge->result.functions.count / 2].rank;
}

static double movement_of(const struct finding *finding)
{
    return fabs(log(finding->weight[AFTER] / finding->weight[BEFORE]));
}

/* One function's change makes all others seem to change too, so the clearest are dropped first. */
static void drop_changed(struct judge *judge)
{
    struct judgement *result = &judge->result;
    array_for_each(finding, &result->functions) {
        test(judge, finding);
        finding->rank = contrast_distance(&finding->contrast, 1);
        if (movement_of(finding) > movement_of(&result->total))
            finding->rank *= MOVED_BONUS;
    }
    array_sort(&result->functions, highest_first);
    array_for_each(finding, &result->functions) {
        if (test(judge, finding) && finding->has_changed)
            set_in_reference(judge, finding, false);
    }
}

static double find_drift(const struct judge *judge)
{
    double mean[SIDES] = {0};
    array_for_each(run, &judge->runs->list)
        mean[run->side] += run->reference / (double)judge->runs->count[run->side];
    return mean[BEFORE] > 0 && mean[AFTER] > 0 ? mean[AFTER] / mean[BEFORE] : 1;
}

struct judgement judge_runs(struct runs *runs, bool is_exact)
{
    size_t count = runs->list.count;
    struct judge judge = {runs, .is_exact = is_exact};
    struct judgement *result = &judge.result;
    bool is_sampled = !is_exact;
    array_for_each(run, &runs->list)
        is_sampled &= run->period > 0;
    result->knows_noise = is_exact || is_sampled || count > SIDES;
    result->assumes_spread = is_sampled && count < MIN_RUNS_FOR_SPREAD;

    list_functions(&judge);
    drop_unsteady(&judge);
    drop_changed(&judge);
    result->drift = find_drift(&judge);
    test(&judge, &result->total);
    array_for_each(finding, &result->functions) {
        test(&judge, finding);
        double drift = finding->follows_machine ? result->drift : 1;
        finding->rank = fabs(finding->weight[AFTER] - finding->weight[BEFORE] * drift);
    }
    array_sort(&result->functions, highest_first);
    return *result;
}
