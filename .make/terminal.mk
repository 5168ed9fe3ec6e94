# folded-view is built where ncursesw is installed, unless NCURSES=no.

ifeq ($(NCURSES),no)
NCURSES_SKIPPED := as NCURSES=no asks
else
NCURSES_LIBRARIES := $(shell $(CC) $(CPPFLAGS) -E -include curses.h -x c /dev/null >/dev/null 2>&1 && \
    $(PKG_CONFIG) $(if $(STATIC),--static) --libs ncursesw 2>/dev/null)
NCURSES_SKIPPED := $(if $(NCURSES_LIBRARIES),,since ncursesw is not installed)
endif

ifeq ($(NCURSES_SKIPPED),)
$(BUILD)/bin/folded-view: EXTRA_LIBRARIES := $(NCURSES_LIBRARIES)
else
PROGRAMS := $(filter-out folded-view:%,$(PROGRAMS))
SOURCES := $(filter-out render/terminal/%,$(SOURCES))
SKIPPED_TESTS += tests/cli/folded-view.bats

.PHONY: ncurses-note
all: ncurses-note
ncurses-note:
	@echo 'Skipped folded-view, $(NCURSES_SKIPPED). It needs libncurses-dev (Fedora: ncurses-devel).'
endif
