# `make help` lists the targets. The parts under .make/ test, lint, install and package.

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
BUILD ?= build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules --no-print-directory

# A program is a folder with a main.c. Whatever else it needs, it takes from the archive.
PROGRAMS := $(shell awk -F'"' '/^FORMAT/ { print $$2 ":collapse/" $$4 }' collapse/formats.def)
PROGRAMS += collapse-guess:collapse/guess
PROGRAMS += folded-filter:collapse/filter
PROGRAMS += folded-diff:collapse/diff
PROGRAMS += flamegraph:render/flamegraph
PROGRAMS += folded-top:render/top
PROGRAMS += folded-view:render/terminal
PROGRAMS += folded-compare:render/compare
PROGRAMS += folded-callgrind:render/callgrind
PROGRAMS += folded-pprof:render/pprof
PROGRAMS += perf-to-svg:render/perf_to_svg

# Asked once, and only when first needed, since `make setup` may be about to install them.
library_flags = $(shell $(PKG_CONFIG) $(1) libpcre2-8 zlib 2>/dev/null)
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(call library_flags,--cflags))$(LIBRARY_CFLAGS)
LIBRARIES = $(eval LIBRARIES := $(or $(call library_flags,--libs),-lpcre2-8 -lz))$(LIBRARIES)

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wstrict-prototypes \
    -Wmissing-prototypes -Wno-missing-field-initializers
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. $(LIBRARY_CFLAGS) $(WARNINGS)
COMPILE = $(CC) $(SOURCE_FLAGS) -pthread $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS)

# `make V=1` shows the commands.
show = $(if $(V),,@printf '  %-4s %s\n' '$(1)' '$@';)

SOURCES := $(sort $(shell find common collapse render -name '*.c' 2>/dev/null))
ARCHIVE := $(BUILD)/libflamefold.a

# What has needs of its own adjusts PROGRAMS and SOURCES here.
-include .make/perfdata.mk .make/pprof.mk .make/terminal.mk .make/tracedat.mk .make/viewer.mk
-include .make/heap.mk .make/json.mk .make/svg.mk

name_of = $(word 1,$(subst :, ,$(1)))
folder_of = $(word 2,$(subst :, ,$(1)))
NAMES := $(foreach program,$(PROGRAMS),$(call name_of,$(program)))
BINARIES := $(NAMES:%=$(BUILD)/bin/%)

.PHONY: all clean help setup demo

all: $(BINARIES) ## build the programs into build/bin

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(call show,CC)$(COMPILE) -c -o $@ $<

$(ARCHIVE): $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %/main.c,$(SOURCES)))
	$(call show,AR)rm -f $@ && $(AR) rcs $@ $^

$(foreach program,$(PROGRAMS),$(eval \
    $(BUILD)/bin/$(call name_of,$(program)): $(BUILD)/obj/$(call folder_of,$(program))/main.o))

# collapse-guess refers to the formats weakly, so the linker is told to take those that are built.
FORMATS := $(shell sed -n 's/^FORMAT.\([a-z]*\),.*/\1/p' collapse/formats.def)
TAKE_FORMATS := $(patsubst %,-u %_format,$(filter-out $(SKIPPED_FORMATS),$(FORMATS)))
$(BUILD)/bin/collapse-guess: EXTRA_LIBRARIES := $(TAKE_FORMATS) $(OPTIONAL_LIBRARIES)

$(BINARIES): $(ARCHIVE)
	@mkdir -p $(@D)
	$(call show,LD)$(LINK) -o $@ $(filter %.o,$^) $(ARCHIVE) $(EXTRA_LIBRARIES) $(LIBRARIES) -lm $(LDLIBS)

# Goals that follow `setup` wait for it, and build in a fresh make that sees what it installed.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

setup: ## install the packages that the other goals on the line need (Debian, Ubuntu)
	@.make/setup.sh $(filter-out setup,$(MAKECMDGOALS))

demo: $(AFTER_SETUP) ## build, and draw samples/perf-script.txt as build/demo.svg
	@$(MAKE) all
	$(BUILD)/bin/collapse-perf --timestamps samples/perf-script.txt -o $(BUILD)/demo.folded
	$(BUILD)/bin/flamegraph $(BUILD)/demo.folded -o $(BUILD)/demo.svg
	@echo "Open $(BUILD)/demo.svg in a browser."

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list the targets
	@grep -hE '^[a-z-]+:.* ## ' Makefile .make/*.mk | sed 's/:.* ## /:/' | \
	    awk -F: '{ printf "  %-16s%s\n", $$1, $$2 }'
	@echo 'Variables: CC CFLAGS LDFLAGS PREFIX DESTDIR BUILD; V=1 shows the commands.'

include .make/test.mk .make/lint.mk .make/install.mk .make/package.mk

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
