# Installation. The programs print their own man pages and completion scripts.

BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man/man1
DOCDIR ?= $(PREFIX)/share/doc/flamefold
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions

# OLD NAME:PROGRAM, and after commas its options
COMPAT := stackcollapse-perf.pl:collapse-perf difffolded.pl:folded-diff \
    flamegraph.pl:flamegraph,--as=flamegraph.pl \
    stackcollapse-kernel.pl:collapse-kernel stackcollapse-crashbt.pl:collapse-crashbt \
    stackcollapse-tracecmd.pl:collapse-tracecmd stackcollapse-ftracelat.pl:collapse-ftracelat
COMPAT += $(foreach script,stackcollapse.pl stackcollapse-bpftrace.pl stackcollapse-stap.pl, \
    $(script):collapse-bpftrace,--as=$(script))
COMPAT += $(foreach script,stackcollapse-gdb.pl stackcollapse-elfutils.pl, \
    $(script):collapse-threads,--as=$(script))
COMPAT += stackcollapse-jstack.pl:collapse-threads,--as=stackcollapse-jstack.pl,--include-tname
COMPAT_MARK := An old name, installed by flamefold.

.PHONY: install install-compat uninstall

install: all ## install the programs, man pages, completion and manual under PREFIX
	@install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(BINARIES)
	@install -d '$(DESTDIR)$(MANDIR)' '$(DESTDIR)$(BASHDIR)' '$(DESTDIR)$(ZSHDIR)'
	@set -e; umask 022; for name in $(NAMES); do \
	    $(BUILD)/bin/$$name --help=man >'$(DESTDIR)$(MANDIR)'/$$name.1; \
	    $(BUILD)/bin/$$name --help=bash >'$(DESTDIR)$(BASHDIR)'/$$name; \
	    $(BUILD)/bin/$$name --help=zsh >'$(DESTDIR)$(ZSHDIR)'/_$$name; \
	done
	@install -D -m 644 -t '$(DESTDIR)$(DOCDIR)' README.md
	@install -D -m 644 -t '$(DESTDIR)$(DOCDIR)/docs' docs/*.md
	@install -D -m 644 -t '$(DESTDIR)$(DOCDIR)/docs/images' docs/images/*
	@echo 'Installed $(words $(BINARIES)) programs in $(DESTDIR)$(BINDIR).'

# Scripts and not links, because `perl flamegraph.pl` hands a script to the shell that it names.
install-compat: install ## install, and add the names of the Perl scripts
	@set -e; for pair in $(COMPAT); do \
	    script='$(DESTDIR)$(BINDIR)'/$${pair%:*}; \
	    rm -f "$$script"; \
	    printf '%s\n' '#!/bin/sh' '# $(COMPAT_MARK)' 'self=$$(readlink -f "$$0")' \
	        'exec "$${self%/*}"/'"$$(echo "$${pair#*:}" | tr , ' ')"' "$$@"' >"$$script"; \
	    chmod 755 "$$script"; \
	done

uninstall: ## remove what install and install-compat put there
	@for name in $(sort $(NAMES) collapse-perfdata collapse-live collapse-heap \
	    collapse-json collapse-svg collapse-pprof folded-pprof folded-view); do \
	    rm -f '$(DESTDIR)$(BINDIR)'/$$name '$(DESTDIR)$(MANDIR)'/$$name.1 \
	        '$(DESTDIR)$(BASHDIR)'/$$name '$(DESTDIR)$(ZSHDIR)'/_$$name || exit 1; \
	done
	@for pair in $(COMPAT); do \
	    script='$(DESTDIR)$(BINDIR)'/"$${pair%:*}"; \
	    if grep -qsF '$(COMPAT_MARK)' "$$script"; then rm "$$script" || exit 1; fi; \
	done
	@rm -rf '$(DESTDIR)$(DOCDIR)/docs' '$(DESTDIR)$(DOCDIR)/README.md'
	@[ ! -d '$(DESTDIR)$(DOCDIR)' ] || rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(DOCDIR)'
