# collapse-json is built where yajl is installed, unless JSON=no.

ifeq ($(JSON),no)
JSON_SKIPPED := as JSON=no asks
else
JSON_FOUND := $(shell $(CC) $(CPPFLAGS) -E -include yajl/yajl_parse.h -x c /dev/null >/dev/null 2>&1 && echo yes)
JSON_SKIPPED := $(if $(JSON_FOUND),,since yajl is not installed)
endif

ifeq ($(JSON_SKIPPED),)
OPTIONAL_LIBRARIES += $(if $(STATIC),-lyajl_s,-lyajl)
$(BUILD)/bin/collapse-json: EXTRA_LIBRARIES := $(if $(STATIC),-lyajl_s,-lyajl)
else
SKIPPED_FORMATS += json
PROGRAMS := $(filter-out collapse-json:%,$(PROGRAMS))
SOURCES := $(filter-out collapse/json/%,$(SOURCES)) collapse/json/signature.c
SKIPPED_TESTS += tests/fuzz/json_% %/collapse-json.bats

.PHONY: json-note
all: json-note
json-note:
	@echo 'Skipped collapse-json, $(JSON_SKIPPED). It needs libyajl-dev (Fedora: yajl-devel).'
endif
