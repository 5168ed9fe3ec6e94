/* folded-compare's statistics, on simulated runs whose truth is known. All are seeded. */
#include <math.h>

#include "render/compare/judge.h"
#include "tests/unit/support.h"

#define FUNCTIONS 200
#define TRIALS 400
#define GATE 1.01

/* Function 0 is a fifth of the time, 1 is a tenth, and the others fall off as 1/n. */
#define HOT 0
#define COLLECTOR 1

struct scenario {
    size_t runs[SIDES];
    double samples[SIDES];
    double machine;   /* the spread of its speed */
    double slowness;  /* of the machine in AFTER, less 1 */
    double growth;    /* of the hot function, less 1 */
    double collector; /* the spread of the one unsteady function */
    double others;    /* the spread of each other function */
    bool hides_period;
};

#define USUAL .runs = {5, 5}, .samples = {5000, 5000}, .machine = 0.05

/* Each is a share of the trials. */
struct outcome {
    double blamed;  /* the gate named something that had not grown */
    double caught;  /* it named the hot function */
    double covered; /* all intervals held the truth */
};

static double uniform(uint64_t *seed)
{
    return ((double)random_below(seed, 1 << 30) + 0.5) / (1 << 30);
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

/* A log-normal factor whose mean is 1. */
static double vary(uint64_t *seed, double spread)
{
    return spread > 0 ? exp(spread * normal(seed) - spread * spread / 2) : 1;
}

static double poisson(uint64_t *seed, double mean)
{
    if (mean > 50)
        return round(mean + sqrt(mean) * normal(seed));
    unsigned count = 0;
    double rest = uniform(seed) * exp(mean);
    while (rest > 1) {
        rest *= uniform(seed);
        count++;
    }
    return count;
}

static double true_share(size_t function)
{
    const double sum_of_tail = 4.0497; /* 1/4 + ... + 1/201 */
    return function == HOT         ? 0.2
           : function == COLLECTOR ? 0.1
                                   : 0.7 / sum_of_tail / (double)(function + 2);
}

static void add_run(struct runs *runs, const struct scenario *scenario, enum side side,
                    uint64_t *seed)
{
    double period = 5e9 / scenario->samples[side];
    double slowness = vary(seed, scenario->machine) * (side == AFTER ? 1 + scenario->slowness : 1);
    struct profile_run run = {.side = side, .period = scenario->hides_period ? 0 : period};
    for (size_t i = 0; i < FUNCTIONS; i++) {
        double mean = scenario->samples[side] * true_share(i) * slowness;
        mean *= i == HOT && side == AFTER ? 1 + scenario->growth : 1;
        mean *= vary(seed, i == COLLECTOR ? scenario->collector : scenario->others);
        array_push(&run.functions, poisson(seed, mean) * period);
        run.total += array_last(&run.functions);
    }
    array_push(&runs->list, run);
    runs->count[side]++;
}

static void add_trial(struct outcome *outcome, const struct scenario *scenario,
                      const struct judgement *judgement)
{
    double total = (1 + scenario->slowness) * (1 + true_share(HOT) * scenario->growth);
    bool is_blamed = total <= 1 && contrast_exceeds(&judgement->total.contrast, GATE);
    bool is_covered = !contrast_rejects(&judgement->total.contrast, total);
    array_for_each(finding, &judgement->functions) {
        double truth = finding->name == HOT ? 1 + scenario->growth : 1;
        bool is_named = contrast_exceeds(&finding->contrast, GATE);
        is_blamed |= is_named && truth <= 1;
        is_covered &= !contrast_rejects(&finding->contrast, truth);
        outcome->caught += is_named && finding->name == HOT ? 1.0 / TRIALS : 0;
    }
    outcome->blamed += is_blamed ? 1.0 / TRIALS : 0;
    outcome->covered += is_covered ? 1.0 / TRIALS : 0;
}

static struct outcome simulate(const char *title, struct scenario scenario)
{
    struct outcome outcome = {0};
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct runs runs = {0};
        sink_init(&runs.pool);
        for (size_t i = 0; i < FUNCTIONS; i++)
            names_intern(&runs.pool.tree.names, KEY_OF(i));
        for (enum side side = 0; side < SIDES; side++) {
            while (runs.count[side] < scenario.runs[side])
                add_run(&runs, &scenario, side, &seed);
        }
        struct judgement judgement = judge_runs(&runs, false);
        add_trial(&outcome, &scenario, &judgement);
        array_deinit(&judgement.functions);
        runs_deinit(&runs);
    }
    print_message("# %s: %.1f%% false alarms, %.1f%% caught, %.1f%% covered\n", title,
                  100 * outcome.blamed, 100 * outcome.caught, 100 * outcome.covered);
    return outcome;
}

static void assert_quiet(const char *title, struct scenario scenario)
{
    struct outcome outcome = simulate(title, scenario);
    assert_true(outcome.blamed <= 0.05);
    assert_true(outcome.covered >= 0.95);
}

static void assert_caught(const char *title, struct scenario scenario)
{
    struct outcome outcome = simulate(title, scenario);
    assert_true(outcome.caught >= 0.9);
    assert_true(outcome.blamed <= 0.05);
    assert_true(outcome.covered >= 0.95);
}

TEST(unchanged_code_passes)
{
    assert_quiet("unchanged", (struct scenario){USUAL});
    assert_quiet("slower machine", (struct scenario){USUAL, .slowness = 0.3});
    assert_quiet("no period", (struct scenario){{3, 3}, {500, 500}, 0.05, .hides_period = true});
}

TEST(unsteady_functions_raise_no_more_alarms)
{
    assert_quiet("a collector", (struct scenario){USUAL, .collector = 0.5});
    assert_quiet("all unsteady", (struct scenario){USUAL, .collector = 0.3, .others = 0.2});
    assert_quiet("two runs", (struct scenario){{2, 2}, {5000, 5000}, 0.05, .collector = 0.3});
}

TEST(sides_may_differ_in_runs_and_rates)
{
    assert_quiet("one run", (struct scenario){{1, 1}, {5000, 5000}, 0.05});
    assert_quiet("one and nine", (struct scenario){{1, 9}, {5000, 5000}, 0.05, .collector = 0.3});
    assert_quiet("rates", (struct scenario){{3, 7}, {200, 20000}, 0.05, .collector = 0.3});
    assert_quiet("one run, rates", (struct scenario){{1, 1}, {200, 20000}, 0.05});
}

TEST(a_regression_is_caught_and_named)
{
    assert_caught("15% more", (struct scenario){USUAL, .growth = 0.15});
    assert_caught("beside a collector", (struct scenario){USUAL, .growth = 0.15, .collector = 0.5});
    assert_caught("faster machine", (struct scenario){USUAL, .growth = 0.15, .slowness = -0.2});
    assert_caught("with no period", (struct scenario){USUAL, .growth = 0.15, .hides_period = true});
}

TEST(a_speed_up_blames_no_other_function)
{
    assert_quiet("speed-up", (struct scenario){{5, 5}, {1e6, 1e6}, 0.05, .growth = -0.9});
}

/* With this many counts, the interval is 1 +- t * sqrt(2 / count), for the t of any table. */
TEST(intervals_follow_students_t)
{
    static const double quantiles[] = {1.960, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365};
    for (size_t freedom = 0; freedom < COUNT_OF(quantiles); freedom++) {
        struct contrast contrast = {{2e8, 2e8}, {1, 1}, freedom, 0.05};
        assert_true(fabs(log(contrast_bound(&contrast, true)) * 1e4 - quantiles[freedom]) < 0.002);
        assert_true(fabs(log(contrast_bound(&contrast, false)) * 1e4 + quantiles[freedom]) < 0.002);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_code_passes),
        cmocka_unit_test(unsteady_functions_raise_no_more_alarms),
        cmocka_unit_test(sides_may_differ_in_runs_and_rates),
        cmocka_unit_test(a_regression_is_caught_and_named),
        cmocka_unit_test(a_speed_up_blames_no_other_function),
        cmocka_unit_test(intervals_follow_students_t),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
