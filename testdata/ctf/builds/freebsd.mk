# As FreeBSD runs the tools: after each compile but C++'s, and after each link.
DEBUG = -g
nodebug.o spin.o: DEBUG =

all: libqueue.so libclass.so

%.o: %.c
	$(CC) $(DEBUG) -fPIC -c $< -o $@
	$(CTFCONVERT) -L VERSION $@
%.o: %.s
	$(CC) $(DEBUG) -c $< -o $@
	$(CTFCONVERT) -L VERSION $@
%.o: %.cc
	$(CC) -g -fPIC -c $< -o $@

libqueue.so: queue.o option.o nodebug.o copy.o spin.o class.o
libclass.so: class.o
libqueue.so libclass.so:
	ld.lld-22 -shared -Bsymbolic -o $@ $^
	$(CTFMERGE) -L VERSION -o $@ $^
	objcopy --strip-debug $@
