# collapse-perfdata and collapse-live are built where their libraries are, unless PERFDATA=no.

PERFDATA_HEADERS := elfutils/libdw.h gelf.h zstd.h lzma.h collapse/native/symbols/libiberty.h
PERFDATA_LIBRARIES := -ldw -lelf -lzstd -liberty -llzma -ldl $(if $(STATIC),-lbz2 -lz)

ifeq ($(PERFDATA),no)
PERFDATA_SKIPPED := as PERFDATA=no asks
else
PERFDATA_FOUND := $(shell $(CC) $(CPPFLAGS) -E $(PERFDATA_HEADERS:%=-include %) -x c /dev/null \
    >/dev/null 2>&1 && echo yes)
PERFDATA_SKIPPED := $(if $(PERFDATA_FOUND),,since not all of their libraries are installed)
endif

ifeq ($(PERFDATA_SKIPPED),)
OPTIONAL_LIBRARIES += $(PERFDATA_LIBRARIES)
PROGRAMS += collapse-live:collapse/perf/live folded-resolve:collapse/resolve
$(BUILD)/bin/folded-resolve: EXTRA_LIBRARIES := $(PERFDATA_LIBRARIES)
$(BUILD)/bin/collapse-perfdata $(BUILD)/bin/collapse-live: EXTRA_LIBRARIES := $(PERFDATA_LIBRARIES)
else
SKIPPED_FORMATS += perfdata
PROGRAMS := $(filter-out collapse-perfdata:%,$(PROGRAMS))
SOURCES := $(filter-out collapse/native/% collapse/perf/file/% collapse/perf/records/%,$(SOURCES))
SOURCES := $(filter-out collapse/perf/live/% collapse/resolve/%,$(SOURCES))
SOURCES += collapse/perf/file/signature.c collapse/perf/file/settings.c collapse/perf/live/settings.c
SKIPPED_TESTS += tests/cli/collapse-live%
SKIPPED_TESTS += %/folded-resolve.bats
SKIPPED_TESTS += tests/unit/perfdata_% tests/fuzz/perfdata_% tests/cli/perfdata-% %/collapse-perfdata.bats

.PHONY: perfdata-note
all: perfdata-note
perfdata-note:
	@echo 'Skipped collapse-perfdata, collapse-live and folded-resolve, $(PERFDATA_SKIPPED). They need'
	@echo 'libelf-dev, libdw-dev, libzstd-dev, liblzma-dev and libiberty-dev; docs/installing.md names those of Fedora.'
endif
