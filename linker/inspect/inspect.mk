# mzinspect, which holds everything that needs a shared library. Without those libraries `make` builds the rest.
INSPECT_LIBS := -lZydis -ljansson -lelf
INSPECT_PACKAGES := libzydis-dev libjansson-dev libelf-dev
MZINSPECT_SOURCES := $(INSPECT_SOURCES) $(CORE_SOURCES) $(HOST_SOURCE)

HAS_INSPECT_LIBS := $(shell $(CC) $(CPPFLAGS) -M -include Zydis/Zydis.h -include jansson.h -include libelf.h \
	-x c /dev/null >/dev/null 2>&1 && echo yes)

.PHONY: mzinspect mzinspect-left-out
ifneq ($(wildcard linker/inspect/main.c),)
all: $(if $(HAS_INSPECT_LIBS),mzinspect,mzinspect-left-out)
endif

mzinspect: $(BUILD)/bin/mzinspect

mzinspect-left-out:
	@echo "mzinspect was left out: it needs the packages $(INSPECT_PACKAGES)"

$(BUILD)/bin/mzinspect: $(call objects,dynamic,$(MZINSPECT_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(INSPECT_LIBS)

$(BUILD)/sanitized/bin/mzinspect: $(call objects,sanitized,$(MZINSPECT_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(INSPECT_LIBS)
