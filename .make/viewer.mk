# The viewer: its embedding in flamegraph, its tests and its linters.

VIEWER := render/flamegraph/viewer
# A folder imports only from those before it. main.js runs at once, and so comes last.
VIEWER_FOLDERS := model draw timeline page
VIEWER_MODULES := $(foreach folder,$(VIEWER_FOLDERS),$(sort $(wildcard $(VIEWER)/$(folder)/*.js))) $(VIEWER)/main.js
VIEWER_STYLES := $(VIEWER)/page/page.css $(VIEWER)/timeline/timeline.css
VIEWER_ASSETS := $(BUILD)/viewer/viewer.js $(BUILD)/viewer/viewer.css
NODE_MODULES := tests/node_modules/.package-lock.json
NODE_BIN := tests/node_modules/.bin
SCRIPTS = $(VIEWER) $(wildcard tests/*.js tests/browser tests/viewer tests/bench/*.js)

# An SVG cannot hold modules, so all are joined into one block. No two may declare the same name.
$(BUILD)/viewer/viewer.js: $(VIEWER_MODULES) .make/bundle.sed
	@mkdir -p $(@D)
	$(call show,JS){ echo '"use strict"; {' && sed -f .make/bundle.sed $(VIEWER_MODULES) && echo '}'; } >$@

$(BUILD)/viewer/viewer.css: $(VIEWER_STYLES) .make/bundle.sed
	@mkdir -p $(@D)
	$(call show,CSS)sed -f .make/bundle.sed $(VIEWER_STYLES) >$@

# The compiler's own dependency lists leave out what the assembler includes.
$(BUILD)/obj/render/flamegraph/embed/embed.o: $(VIEWER_ASSETS)
$(BUILD)/obj/render/flamegraph/embed/embed.o: SOURCE_FLAGS += -DVIEWER_ASSETS='"$(BUILD)/viewer"'

# The fuzz target asks a real XML parser whether the SVG is well-formed.
$(BUILD)/tests/replay/flamegraph $(BUILD)/fuzzers/flamegraph: OPTIONAL_LIBRARIES += -lexpat

$(NODE_MODULES): tests/package.json tests/package-lock.json
	cd tests && npm ci --no-audit --no-fund

.PHONY: lint-viewer format-viewer

lint-viewer: $(NODE_MODULES)
	$(NODE_BIN)/prettier --print-width 100 --check $(SCRIPTS)
	$(NODE_BIN)/eslint --config tests/eslint.config.js --max-warnings 0 $(SCRIPTS)
	$(NODE_BIN)/tsc --project $(VIEWER)/jsconfig.json

format-viewer: $(NODE_MODULES) ## lay the JavaScript and CSS out as the linter wants them
	@$(NODE_BIN)/prettier --print-width 100 --log-level warn --write $(SCRIPTS)
