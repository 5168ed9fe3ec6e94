# collapse-heap names addresses as collapse-perfdata does, and is built where that is.

ifeq ($(PERFDATA_SKIPPED),)
$(BUILD)/bin/collapse-heap: EXTRA_LIBRARIES := $(PERFDATA_LIBRARIES)
else
SKIPPED_FORMATS += heap
PROGRAMS := $(filter-out collapse-heap:%,$(PROGRAMS))
SOURCES := $(filter-out collapse/heap/%,$(SOURCES)) collapse/heap/signature.c
SKIPPED_TESTS += tests/fuzz/heap_% %/collapse-heap.bats

.PHONY: heap-note
all: heap-note
heap-note:
	@echo 'Skipped collapse-heap, which needs the libraries of collapse-perfdata.'
endif
