# `make coverage` runs the cmocka programs in a build that counts lines, and shows the coverage of each file.
LEAST_COVERAGE := 95
COVERAGE := $(BUILD)/coverage

.PHONY: coverage
coverage:
	@mkdir -p $(COVERAGE)
	@find $(COVERAGE) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory BUILD=$(COVERAGE) CC=gcc CFLAGS=-O0 SANITIZE='-O0 --coverage' unit \
	    >$(COVERAGE)/log 2>&1 || { tail -n 20 $(COVERAGE)/log; exit 1; }
	@gcov --stdout $(addprefix $(COVERAGE)/sanitized/,$(MAINS:.c=.o) $(INSPECT_SOURCES:.c=.o) $(CORE_SOURCES:.c=.o) \
	    $(HOST_SOURCE:.c=.o)) >$(COVERAGE)/lines.txt
	@awk -F: -v least=$(LEAST_COVERAGE) -f tests/coverage.awk $(COVERAGE)/lines.txt
