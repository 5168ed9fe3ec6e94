# Tests. UNIT=name and CLI=name narrow a run: `make test-cli CLI=collapse-perf`.

UNIT ?= *
CLI ?= *
FUZZ ?= *
FUZZ_SECONDS ?= 600
JOBS := $(shell nproc 2>/dev/null || echo 1)

IN_PARALLEL := -j$(JOBS) --output-sync=target

# These record with perf, build, or take every program through large inputs.
SLOW_CLI := faults install modules perf-to-svg perfdata-% recipes threads variants waiting%

tests_among = $(filter-out $(SKIPPED_TESTS) $(SLOW_TESTS),$(wildcard $(1)))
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

.PHONY: test test-quick test-programs test-unit test-cli test-replay test-asan test-tsan test-musl fuzz
.PHONY: bench bench-perfdata bench-waiting bench-scale bench-viewer

test: $(AFTER_SETUP) ## run every test, plain and under the sanitizers
	@$(MAKE) $(IN_PARALLEL) test-cli test-viewer test-asan test-tsan test-musl test-unit

test-quick: $(AFTER_SETUP) ## run the unit tests, and the short command-line tests
	@$(MAKE) $(IN_PARALLEL) SLOW_TESTS='$(SLOW_CLI:%=tests/cli/%.bats)' test-cli test-unit

test-programs: all $(UNIT_TESTS) $(REPLAYERS)

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(UNIT_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call show,LD)$(TEST_LINK) -lcmocka

test-unit: $(UNIT_TESTS) ## run the unit tests (cmocka)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

# Each file is a target of its own, so that `make -j` runs several at once.
test-cli: $(addprefix run/,$(call tests_among,tests/cli/$(CLI).bats)) ## run the command-line tests (bats)

# Standard input is no pipe, which `make -j` would give it and perf script would read.
run/%.bats: all
	@echo $*.bats
	@BIN=$(abspath $(BUILD)/bin) bats --print-output-on-failure $*.bats </dev/null

$(REPLAYERS): $(BUILD)/tests/replay/%: $(BUILD)/obj/tests/fuzz/%_fuzz.o \
    $(BUILD)/obj/tests/fuzz/replay.o $(FUZZ_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call show,LD)$(TEST_LINK)

test-replay: $(REPLAYERS) ## run the fuzz targets on their seeds and past findings
	@for target in $(FUZZ_TARGETS); do \
	    $(BUILD)/tests/replay/$$target $$(tests/fuzz/seeds.sh $$target) || exit 1; done

test-asan: ## run the C tests under AddressSanitizer and UndefinedBehaviorSanitizer
	@SANITIZED=1 $(MAKE) BUILD=$(BUILD)/asan CFLAGS='$(SANITIZE)' test-unit test-cli test-replay

test-tsan: THREADED := collapse-perf collapse-ftracelat flamegraph $(if $(PERFDATA_SKIPPED),,collapse-perfdata)
test-tsan: ## run the threads under ThreadSanitizer
	@$(MAKE) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g -fsanitize=thread' \
	    $(THREADED:%=$(BUILD)/tsan/bin/%)
	@if setarch -R $(BUILD)/tsan/bin/collapse-perf --version >/dev/null; then \
	    BIN=$(abspath $(BUILD)/tsan/bin) SANITIZED=1 setarch -R \
	        bats $(call tests_among,tests/cli/threads.bats tests/cli/perfdata-threads.bats) </dev/null; \
	else echo 'ThreadSanitizer does not run on this kernel: skipped.'; fi

test-musl: all ## build with musl, and compare a graph
	+@tests/musl/run.sh $(BUILD)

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

bench-waiting: $(AFTER_SETUP) ## measure what recording waits costs, and folding them
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/waiting.sh $(INPUTS)

bench-scale: $(AFTER_SETUP) ## measure time and memory at one size and at ten times it
	@$(MAKE) all
	@BIN=$(abspath $(BUILD)/bin) tests/bench/scale.sh

bench-viewer: $(AFTER_SETUP) ## time the viewer in Chromium on the graph of FOLDED=file
	@$(MAKE) all $(NODE_MODULES)
	@BIN=$(abspath $(BUILD)/bin) node tests/bench/viewer.js $(FOLDED)
