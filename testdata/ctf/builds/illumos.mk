# As illumos runs the tools: a library in both data models, the kernel, and a module.
types: lib32.so lib64.so module
	$(CTFDIFF) -t -I -T 'struct receipt' -T ticket lib32.so lib64.so
	$(CTFDIFF) -t -T ticket lib32.so lib64.so; test $$? = 1
	$(CTFDIFF) -t -I -T 'struct queue' lib32.so lib64.so; test $$? = 1

lib%.so: queue.c spin.s
	gcc -m$* -g -fPIC -c $< -o queue$*.o
	gcc -m$* -c $(word 2,$^) -o spin$*.o
	$(CTFCONVERT) -i -L VERSION queue$*.o
	$(CTFCONVERT) -i -L VERSION spin$*.o
	gcc -m$* -shared -nostdlib -o $@ queue$*.o spin$*.o
	$(CTFMERGE) -t -f -L VERSION -o $@ queue$*.o spin$*.o

%.o: %.c
	gcc -g -c $< -o $@
	$(CTFCONVERT) -i -X -L VERSION $@
ipctf.a: driver.o
	ar rc $@ $^
genunix: queue.o ipctf.a
	ld -r -o $@ $<
	$(CTFMERGE) -L VERSION -o $@ $^
module: driver.o genunix
	ld -r -o $@ $<
	$(CTFMERGE) -L VERSION -d genunix -o $@ $<
