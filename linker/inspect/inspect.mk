# mzinspect, which holds everything that needs a shared library. Without those libraries `make` builds the rest.
INSPECT_LIBS := -lZydis -ljansson -lelf
INSPECT_PACKAGES := libzydis-dev libjansson-dev libelf-dev
MZINSPECT_SOURCES := $(INSPECT_SOURCES) $(CORE_SOURCES) $(HOST_SOURCE)

HAS_INSPECT_LIBS := $(shell $(CC) $(CPPFLAGS) -M -include Zydis/Zydis.h -include jansson.h -include libelf.h \
	-x c /dev/null >/dev/null 2>&1 && echo yes)

.PHONY: mzinspect mzinspect-left-out
all: $(if $(HAS_INSPECT_LIBS),mzinspect,mzinspect-left-out)

mzinspect: $(BUILD)/bin/mzinspect

mzinspect-left-out:
	@echo "mzinspect was left out: it needs the packages $(INSPECT_PACKAGES)"

$(BUILD)/bin/mzinspect: $(call objects,dynamic,$(MZINSPECT_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(INSPECT_LIBS)

$(BUILD)/sanitized/bin/mzinspect: $(call objects,sanitized,$(MZINSPECT_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(INSPECT_LIBS)

# The assembler embeds the page's files, which the compiler's own list of dependencies does not see.
PAGE_FILES := $(wildcard linker/inspect/page/*)
$(BUILD)/dynamic/linker/inspect/report.o $(BUILD)/sanitized/linker/inspect/report.o: $(PAGE_FILES)

.PHONY: lint-page
LINT_PACKAGES += eslint
lint: lint-page
# Debian's eslint finds its modules by itself only under Debian's Node.js.
lint-page: export NODE_PATH := /usr/share/nodejs
lint-page:
	@$(call when_any,$(if $(filter file,$(origin FILES)),$(filter %.js,$(PAGE_FILES)),$(filter %.js,$(FILES))),eslint --format unix)

TEST_PACKAGES += $(INSPECT_PACKAGES)
