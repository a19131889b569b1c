# Compares mzlink with a reference linker on random links:
#   make compare REFERENCE="emu2 /path/LINK.EXE" [COUNT=5000] [SEED=1] [WITHOUT="overlay data.nested"]

.PHONY: compare
compare: all
	$(if $(REFERENCE),,$(error name the reference linker: make compare REFERENCE="emu2 /path/LINK.EXE"))
	PYTHONPATH=tests python3 -m compare --reference "$(REFERENCE)" --ours $(BUILD)/bin/link --keep $(BUILD)/compare \
	    --count $(or $(COUNT),5000) --seed $(or $(SEED),1) --without "$(WITHOUT)"
