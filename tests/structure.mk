# Checks on how the project is built: `make leaves` and `make plain-build`.
LEAVES := omf mz
leaf_objects = $(call objects,dynamic,$(call sources_in,$(1)))

.PHONY: leaves plain-build
leaves: $(call leaf_objects,$(LEAVES))
	@$(foreach leaf,$(LEAVES),.ci/leaves.sh $(leaf) $(call leaf_objects,$(leaf)) &&) true

# Without musl, the program must still build, and link the demo.
plain-build:
	@$(MAKE) --no-print-directory MUSL= BUILD=$(BUILD)/plain demo-test
