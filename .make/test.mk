# Tests. UNIT=name and CLI=name narrow a run: `make test-cli CLI=collapse-perf`.

UNIT ?= *
CLI ?= *
FUZZ ?= *
FUZZ_SECONDS ?= 600
JOBS := $(shell nproc 2>/dev/null || echo 1)

IN_PARALLEL := -j$(JOBS) --output-sync=target

# These record with perf, or take every program through large inputs.
SLOW_CLI := collapse-live% faults modules perf-to-svg perfdata-% recipes threads variants waiting%

tests_among = $(filter-out $(SKIPPED_TESTS),$(wildcard $(1)))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call tests_among,tests/unit/$(UNIT)_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %_test.c,$(call tests_among,tests/unit/*.c)))
UNIT_SUPPORT += $(BUILD)/obj/tests/support/parse.o
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(call tests_among,tests/fuzz/$(FUZZ)_fuzz.c))
FUZZ_SUPPORT := $(BUILD)/obj/tests/fuzz/support.o $(BUILD)/obj/tests/support/parse.o
REPLAYERS := $(FUZZ_TARGETS:%=$(BUILD)/tests/replay/%)
TEST_LINK = $(LINK) -o $@ $^ $(TAKE_FORMATS) $(OPTIONAL_LIBRARIES) $(LIBRARIES) -lm

SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# A sanitizer's finding must not pass for a program's own exit status 1.
export ASAN_OPTIONS := exitcode=99
export UBSAN_OPTIONS := exitcode=99:print_stacktrace=1
export TSAN_OPTIONS := exitcode=99

# Each file of tests is a target under $(RESULTS), so that `make -j` runs several at once. The
# target holds the file's counts, and is made even if tests fail. A goal then adds the counts up.
RESULTS := $(BUILD)/results
RUN_TEST = @BIN=$(abspath $(BUILD)/bin) .make/run-test.sh $@
COUNT_TESTS = @.make/count-tests.sh $^

results_of = $(patsubst tests/%,$(RESULTS)/%,$(call tests_among,$(1)))
UNIT_RESULTS := $(UNIT_TESTS:$(BUILD)/tests/%=$(RESULTS)/%)
REPLAY_RESULTS := $(FUZZ_TARGETS:%=$(RESULTS)/replay/%)
PACKAGE_RESULTS := $(RESULTS)/cli/install.bats
CLI_RESULTS := $(filter-out $(PACKAGE_RESULTS),$(call results_of,tests/cli/$(CLI).bats))
THREAD_RESULTS := $(call results_of,tests/cli/threads.bats tests/cli/perfdata-threads.bats)
VIEWER_RESULTS := $(call results_of,tests/browser/*.test.js tests/viewer/*.test.js)
FIREFOX_RESULTS := $(patsubst tests/browser/%,$(RESULTS)/firefox/%,$(wildcard tests/browser/*.test.js))

.PHONY: test test-quick test-extended test-programs count-test count-test-quick count-test-extended
.PHONY: test-unit test-cli test-viewer test-replay test-asan test-tsan test-musl test-packages test-firefox
.PHONY: fuzz bench bench-perfdata bench-live bench-waiting bench-scale bench-viewer always
.PHONY: bench-ptrace bench-terminal
.PHONY: bench-tracedat bench-json

test: ## run the unit, command-line and browser tests
test-quick: ## run the unit tests, and the short command-line tests
test-extended: ## run the tests under the sanitizers, with musl, of the packages, and in Firefox
test test-quick test-extended: $(AFTER_SETUP)
	@$(MAKE) $(IN_PARALLEL) count-$@

count-test: $(CLI_RESULTS) $(VIEWER_RESULTS) $(UNIT_RESULTS) $(REPLAY_RESULTS)
count-test-quick: $(filter-out $(SLOW_CLI:%=$(RESULTS)/cli/%.bats),$(CLI_RESULTS)) $(UNIT_RESULTS)
count-test-extended: $(PACKAGE_RESULTS) $(RESULTS)/asan $(RESULTS)/tsan $(RESULTS)/musl $(FIREFOX_RESULTS)

test-unit: $(UNIT_RESULTS) ## run the unit tests (cmocka)
test-cli: $(CLI_RESULTS) ## run the command-line tests (bats)
test-viewer: $(VIEWER_RESULTS) ## test the viewer's model, and run it in Chromium
test-replay: $(REPLAY_RESULTS) ## run the fuzz targets on their seeds and past findings
test-asan: $(RESULTS)/asan ## run the C tests under AddressSanitizer and UndefinedBehaviorSanitizer
test-tsan: $(RESULTS)/tsan ## run the tests of threads under ThreadSanitizer
test-musl: $(RESULTS)/musl ## build with musl, and compare a graph
test-packages: $(PACKAGE_RESULTS) ## install and package the last commit
test-firefox: $(FIREFOX_RESULTS) ## run the viewer in Firefox

count-test count-test-quick count-test-extended test-unit test-cli test-viewer test-replay \
test-asan test-tsan test-musl test-packages test-firefox:
	$(COUNT_TESTS)

test-programs: all $(UNIT_TESTS) $(REPLAYERS)

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(UNIT_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call show,LD)$(TEST_LINK) -lcmocka

$(REPLAYERS): $(BUILD)/tests/replay/%: $(BUILD)/obj/tests/fuzz/%_fuzz.o \
    $(BUILD)/obj/tests/fuzz/replay.o $(FUZZ_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call show,LD)$(TEST_LINK)

$(RESULTS)/unit/%: $(BUILD)/tests/unit/% always
	$(RUN_TEST) env CMOCKA_MESSAGE_OUTPUT=TAP $<

$(RESULTS)/replay/%: $(BUILD)/tests/replay/% always
	$(RUN_TEST) $< $$(tests/fuzz/seeds.sh $*)

$(RESULTS)/cli/%: all
	$(RUN_TEST) $(LAUNCHER) bats --tap --print-output-on-failure tests/cli/$*

$(VIEWER_RESULTS): $(RESULTS)/%: all $(NODE_MODULES)
	$(RUN_TEST) node --test-reporter=tap tests/$*

$(RESULTS)/firefox/%: all $(NODE_MODULES)
	$(RUN_TEST) env ENGINE=firefox node --test-reporter=tap tests/browser/$*

$(RESULTS)/musl: all
	+$(RUN_TEST) tests/musl/run.sh $(BUILD)

# A sanitizer's tests run in a build of its own, whose counts become one result here.
$(RESULTS)/asan: always
	@SANITIZED=1 $(MAKE) BUILD=$(BUILD)/asan CFLAGS='$(SANITIZE)' JOINED=$@ join-c-results

# ThreadSanitizer needs its fixed addresses free, so setarch turns their randomisation off.
$(RESULTS)/tsan: always
	@SANITIZED=1 $(MAKE) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g -fsanitize=thread' JOINED=$@ \
	    LAUNCHER='setarch -R' join-thread-results

.PHONY: join-c-results join-thread-results
join-c-results: $(CLI_RESULTS) $(UNIT_RESULTS) $(REPLAY_RESULTS)
join-thread-results: $(THREAD_RESULTS)
join-c-results join-thread-results:
	@mkdir -p $(dir $(JOINED)) && cat $^ >$(JOINED)

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(FUZZ_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call show,LD)$(TEST_LINK) -fsanitize=fuzzer

fuzz: $(AFTER_SETUP) ## fuzz each parser (FUZZ=name for one) for FUZZ_SECONDS; needs clang
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
	    $(FUZZ_TARGETS:%=$(BUILD)/fuzz/fuzzers/%)
	@for target in $(FUZZ_TARGETS); do \
	    tests/fuzz/run.sh $(BUILD)/fuzz $$target $(FUZZ_SECONDS) || exit 1; done

bench: $(AFTER_SETUP) ## time the programs on INPUTS=folder, or on input that it records
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/run.sh $(INPUTS)

bench-perfdata: $(AFTER_SETUP) ## time the way from perf.data to the SVG, on recordings that it makes
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/perfdata.sh $(BUILD)/recordings

bench-live: $(AFTER_SETUP) ## measure what collapse-live costs a busy program, beside perf and samply
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/live.sh

bench-ptrace: $(AFTER_SETUP) ## measure what sampling through ptrace costs
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/ptrace.sh

.PHONY: bench-resolve
bench-resolve: $(AFTER_SETUP) ## time folded-resolve on VMLINUX=FILE, beside FADDR2LINE=SCRIPT
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/resolve.sh "$(VMLINUX)" "$(FADDR2LINE)"

bench-waiting: $(AFTER_SETUP) ## measure what recording waits costs, and folding them
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/waiting.sh $(INPUTS)

bench-tracedat: $(AFTER_SETUP) ## time folding INPUTS=trace.dat, against trace-cmd report
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/tracedat.sh $(INPUTS)

bench-json: $(AFTER_SETUP) ## time collapse-json on INPUTS=files, or on a made-up trace of 500 MB
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/json.sh $(INPUTS)

bench-scale: $(AFTER_SETUP) ## measure time and memory at one size and at ten times it
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/scale.sh

bench-viewer: $(AFTER_SETUP) ## time the viewer in Chromium on the graph of FOLDED=file
	@$(MAKE) all $(NODE_MODULES)
	@BIN=$(abspath $(BUILD)/bin) node tests/bench/viewer.js $(FOLDED)

bench-terminal: $(AFTER_SETUP) ## time folded-view on FOLDED=file, or on stacks that it makes up
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/terminal.sh $(FOLDED)
