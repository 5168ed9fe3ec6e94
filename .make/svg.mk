# collapse-svg is built where expat is installed, unless SVG=no.

ifeq ($(SVG),no)
SVG_SKIPPED := as SVG=no asks
else
SVG_FOUND := $(shell $(CC) $(CPPFLAGS) -E -include expat.h -x c /dev/null >/dev/null 2>&1 && echo yes)
SVG_SKIPPED := $(if $(SVG_FOUND),,since expat is not installed)
endif

ifeq ($(SVG_SKIPPED),)
OPTIONAL_LIBRARIES += -lexpat
$(BUILD)/bin/collapse-svg: EXTRA_LIBRARIES := -lexpat
else
SKIPPED_FORMATS += svg
PROGRAMS := $(filter-out collapse-svg:%,$(PROGRAMS))
SOURCES := $(filter-out collapse/svg/%,$(SOURCES)) collapse/svg/signature.c
SKIPPED_TESTS += tests/fuzz/svg_% %/collapse-svg.bats

.PHONY: svg-note
all: svg-note
svg-note:
	@echo 'Skipped collapse-svg, $(SVG_SKIPPED). It needs libexpat1-dev (Fedora: expat-devel).'
endif
