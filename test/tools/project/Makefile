CFLAGS = -O2 -Wall -Werror -fPIC -MMD
CXXFLAGS = $(CFLAGS)

app: app.o liblength.a libsum.so
	$(CXX) -Werror app.o -L. -llength -lsum -Wl,-rpath,$(CURDIR) -o $@

liblength.a: length.o
	$(AR) rcs $@ $^

libsum.so: sum.o
	$(CC) -Werror -shared $^ -o $@
