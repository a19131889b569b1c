OBJECTS := main.obj

hello.exe: $(OBJECTS) text.lib
	mzlink -o $@ $(OBJECTS) -l text --map --dependency-file=hello.d

text.lib: print.obj
	rm -f $@
	mzlink --lib $@ $(addprefix +,$^)

%.obj: %.asm
	nasm -f obj -o $@ $<

-include hello.d
