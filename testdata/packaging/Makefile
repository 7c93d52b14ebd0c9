LIBRARIES = $(DESTDIR)/usr/lib/greet
PROGRAMS = $(DESTDIR)/usr/bin

hello: libgreet.so
	$(CC) $(CFLAGS) -g -O2 -o $@ hello.c libgreet.so

libgreet.so:
	$(CC) $(CFLAGS) -g -O2 -shared -fPIC -o $@ greet.c

# Beside the usual files: a second name, an awkward name, and a library that never had DWARF.
install:
	install -D -t $(LIBRARIES) libgreet.so
	install -D -t $(PROGRAMS) hello
	ln $(PROGRAMS)/hello $(LIBRARIES)/hello-again
	$(CC) -shared -fPIC -s -o "$(LIBRARIES)/lib blob.so" greet.c
