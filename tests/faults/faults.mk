$(BUILD)/sanitized/tests/faults/real_disk_test: | programs
