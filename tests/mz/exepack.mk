# What the EXEPACK tests need assembled.
TEST_PROGRAMS += $(BUILD)/exepack/unpacker.bin $(BUILD)/exepack/probe.bin

$(BUILD)/exepack/unpacker.bin: mz/exepack_unpacker.asm
$(BUILD)/exepack/probe.bin: tests/mz/exepack_probe.asm
$(BUILD)/exepack/unpacker.bin $(BUILD)/exepack/probe.bin:
	@mkdir -p $(@D)
	nasm -f bin -Werror -o $@ $^
