# As NetBSD runs the tools: each object is converted to a copy, and the original deleted.
# A library's objects are converted in place, and then lose their local symbols.
DEBUG = -g
nodebug.o spin.o: DEBUG =

kernel: queue.o option.o spin.o class.o libkern.a
	ld -r -u copy_words -u undescribed -o $@ $^
	$(CTFMERGE) -t -g -L VERSION -o $@ $^

define compile
	gcc $(DEBUG) -c $< -o $@.o
	$(CTFCONVERT) -g -L VERSION -o $@ $@.o && rm -f $@.o
endef
%.o: %.c
	$(compile)
%.o: %.cc
	$(compile)
%.o: %.s
	$(compile)

libkern.a: copy.o nodebug.o
	ar rc $@ $^
copy.o: copy.s
nodebug.o: nodebug.c
copy.o nodebug.o:
	gcc $(DEBUG) -c $< -o $@
	$(CTFCONVERT) -g -L VERSION $@
	objcopy -x $@
