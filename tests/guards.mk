# Guards that `make test` adds to the cmocka programs.
TEST_PACKAGES += strace

.PHONY: system-calls current-messages
test: system-calls current-messages

# Only the static program's count is our own; a dynamic one adds its loader's.
system-calls: mzlink
	$(if $(MUSL),tests/system_calls.sh $(abspath $(BUILD))/bin/link fixtures/layout/textbook-two-modules 41)

current-messages: mzlink
	@$(BUILD)/bin/mzlink --explain all | cmp -s - docs/messages.md || \
	    { echo "docs/messages.md is out of date: run 'make messages'"; exit 1; }

.PHONY: messages
messages: mzlink
	$(BUILD)/bin/mzlink --explain all >docs/messages.md
