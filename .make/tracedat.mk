# The ftrace collapsers read trace.dat where libtracecmd is installed, unless TRACEDAT=no.

ifeq ($(TRACEDAT),no)
TRACEDAT_SKIPPED := as TRACEDAT=no asks
else ifneq ($(STATIC),)
TRACEDAT_SKIPPED := since there is no static libtracecmd
else
TRACEDAT_FOUND := $(shell $(PKG_CONFIG) --exists libtracecmd libtraceevent libzstd && echo yes)
TRACEDAT_SKIPPED := $(if $(TRACEDAT_FOUND),,since not all of the libraries are installed)
endif

ifeq ($(TRACEDAT_SKIPPED),)
TRACEDAT_LIBRARIES := -ltracecmd -ltraceevent -lzstd
TRACEDAT_INCLUDES := $(shell $(PKG_CONFIG) --cflags-only-I libtracecmd libtraceevent)

SOURCE_FLAGS += $(TRACEDAT_INCLUDES:-I%=-isystem %)
SOURCES := $(filter-out collapse/ftrace/dat/absent.c,$(SOURCES))
OPTIONAL_LIBRARIES += $(TRACEDAT_LIBRARIES)
$(BUILD)/bin/collapse-tracecmd $(BUILD)/bin/collapse-ftracelat: EXTRA_LIBRARIES := $(TRACEDAT_LIBRARIES)
else
SOURCES := $(filter-out collapse/ftrace/dat/%,$(SOURCES)) collapse/ftrace/dat/absent.c
SKIPPED_TESTS += tests/fuzz/tracedat_% tests/cli/tracedat.bats

.PHONY: tracedat-note
all: tracedat-note
tracedat-note:
	@echo 'Skipped the reader of trace.dat, $(TRACEDAT_SKIPPED). It needs libtracecmd-dev,'
	@echo 'libtraceevent-dev, libtracefs-dev and libzstd-dev.'
endif
