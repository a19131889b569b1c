# `make test` runs every test, and `make unit T=names` the cmocka programs whose path holds that word.
# Every tests/**/*_test.c is such a program. It runs from the top folder, under ASan and UBSan, and takes what it needs
# from the product and from tests/support/. Another .mk file can add
#   test: its-target               something more to run
#   TEST_PACKAGES += ...           Debian packages for `make test` (LINT_PACKAGES for `make lint`)
#   TEST_PROGRAMS += ...           files to build before any cmocka program runs

BUILD_PACKAGES := gcc libc6-dev musl-tools libxxhash-dev
DEMO_PACKAGES += nasm dosbox
TEST_PACKAGES += libcmocka-dev libjansson-dev nasm dosbox
LINT_PACKAGES += $(TEST_PACKAGES) clang-format clang-tidy flake8 mypy shellcheck
PACKAGES = $(sort $(BUILD_PACKAGES) $(if $(filter demo,$(MAKECMDGOALS)),$(DEMO_PACKAGES)) \
	$(if $(filter test,$(MAKECMDGOALS)),$(TEST_PACKAGES)) $(if $(filter lint,$(MAKECMDGOALS)),$(LINT_PACKAGES)))

# Make updates an included file before anything else, and then starts again, so it finds a compiler just installed.
ifneq ($(filter demo test lint,$(MAKECMDGOALS)),)
ifeq ($(MAKE_RESTARTS),)
include $(BUILD)/packages.mk
endif
endif

.PHONY: test unit packages
packages:
	@$(if $(PACKAGES),.ci/packages.sh $(PACKAGES))

# What was compiled before musl came is for another C library. MUSL is looked up anew here; STATIC_FLAGS is not.
$(BUILD)/packages.mk: packages
	@$(if $(STATIC_FLAGS),,$(if $(MUSL),rm -rf $(BUILD)/static $(BUILD)/bin/mzlink))
	@mkdir -p $(@D)
	@touch $@

UNIT_SOURCES := $(filter %_test.c,$(call sources_in,tests))
UNITS := $(patsubst %.c,$(BUILD)/sanitized/%,$(UNIT_SOURCES))
INSPECT_UNITS := $(filter $(BUILD)/sanitized/tests/linker/inspect/%,$(UNITS))
SUPPORT_SOURCES := $(filter-out %_test.c,$(call sources_in,tests/support))
CORE_ARCHIVE := $(BUILD)/sanitized/core.a
INSPECT_ARCHIVE := $(BUILD)/sanitized/inspect.a
SUPPORT_ARCHIVE := $(BUILD)/sanitized/support.a

$(CORE_ARCHIVE): $(call objects,sanitized,$(CORE_SOURCES) $(HOST_SOURCE))
$(INSPECT_ARCHIVE): $(call objects,sanitized,$(filter-out $(MAINS),$(INSPECT_SOURCES)))
$(SUPPORT_ARCHIVE): $(call objects,sanitized,$(SUPPORT_SOURCES))
$(CORE_ARCHIVE) $(INSPECT_ARCHIVE) $(SUPPORT_ARCHIVE):
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) qcs $@ $^

$(filter-out $(INSPECT_UNITS),$(UNITS)): %: %.o $(SUPPORT_ARCHIVE) $(CORE_ARCHIVE)
	$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) -lcmocka -ljansson

$(INSPECT_UNITS): %: %.o $(SUPPORT_ARCHIVE) $(INSPECT_ARCHIVE) $(CORE_ARCHIVE)
	$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(INSPECT_LIBS) -lcmocka -ljansson

CHOSEN_UNITS := $(foreach unit,$(UNITS),$(if $(findstring $(or $(T),/),$(unit:$(BUILD)/sanitized/%=%)),$(unit)))

test: unit

.SECONDEXPANSION:
unit: $(CHOSEN_UNITS) $$(TEST_PROGRAMS)
	$(if $(CHOSEN_UNITS),,$(error no test program's path holds '$(T)'))
	@failed=; for unit in $(CHOSEN_UNITS); do \
	    echo "$$unit"; BUILD=$(abspath $(BUILD)) $$unit 2>&1 || failed="$$failed $$unit"; \
	done; \
	[ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }
