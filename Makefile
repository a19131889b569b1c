# `make` builds into $(BUILD) and installs nothing. Further targets are in the *.mk files included at the end.
BUILD ?= build
VERSION := 0.1.0

CFLAGS ?= -O2
STANDARD := -std=c11 -I. -DMZLINK_VERSION='"$(VERSION)"'
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wundef -Wvla -Wwrite-strings -Wcast-qual
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# A dynamic program's start-up alone takes longer than a typical link, and musl starts faster than static glibc.
ifeq ($(origin CC),default)
MUSL ?= $(shell command -v musl-gcc)
endif
STATIC_CC := $(or $(MUSL),$(CC))
STATIC_FLAGS := $(if $(MUSL),-static -flto=auto -isystem $(BUILD)/include)

sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/$(1)/%.o,$(2))

HOST_SOURCE := linker/support/host_posix.c
INSPECT_SOURCES := $(call sources_in,linker/inspect)
MAINS := linker/cli/main.c linker/inspect/main.c
CORE_SOURCES := $(filter-out $(MAINS) $(INSPECT_SOURCES) linker/support/host_%.c,$(call sources_in,omf mz linker))
MZLINK_SOURCES := linker/cli/main.c $(CORE_SOURCES) $(HOST_SOURCE)
TOOL_NAMES := link lib exe2bin tlink

.PHONY: all mzlink clean
.DELETE_ON_ERROR:

all: mzlink

mzlink: $(BUILD)/bin/mzlink $(addprefix $(BUILD)/bin/,$(TOOL_NAMES))

$(BUILD)/bin/mzlink: $(call objects,static,$(MZLINK_SOURCES))
	@mkdir -p $(@D)
	$(STATIC_CC) $(CFLAGS) $(STATIC_FLAGS) $(LDFLAGS) -o $@ $^

$(addprefix $(BUILD)/bin/,$(TOOL_NAMES)): | $(BUILD)/bin/mzlink
	ln -sf mzlink $@

$(BUILD)/static/%.o: %.c | $(BUILD)/include/xxhash.h
	@mkdir -p $(@D)
	$(STATIC_CC) $(STANDARD) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(STATIC_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/dynamic/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(STANDARD) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/sanitized/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(STANDARD) $(WARNINGS) $(CPPFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

# musl-gcc does not search the system's headers, so the one that we need is linked to where it does look.
$(BUILD)/include/xxhash.h:
	@mkdir -p $(@D)
	@header=$$($(CC) $(CPPFLAGS) -M -include xxhash.h -x c /dev/null 2>/dev/null | tr ' ' '\n' | grep 'xxhash\.h$$'); \
	[ -n "$$header" ] || { echo "xxhash.h is missing: install libxxhash-dev, or run 'make demo', which does" >&2; exit 1; }; \
	ln -sf "$$header" $@

clean:
	rm -rf $(BUILD)

include $(sort $(shell find linker tests -name '*.mk'))
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
